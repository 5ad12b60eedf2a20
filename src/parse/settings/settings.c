#include "parse/settings/settings.h"

#include <math.h>
#include <stdlib.h>

#include "parse/settings/keys.h"
#include "parse/settings/messages.h"
#include "parse/settings/scalers.h"
#include "trainvet/text.h"

enum {
    MAX_LABEL = 200
};

/* Code, as listings and tracebacks show it, and usage text: they hold messages without meaning them. */
static const char quoted_pattern[] =
    "^\\s*+(?:[>|]\\s*)?(?:\\d+\\s+)?(?:# |(?:def|class|import|raise|assert|return|usage:) |"
    "(?:if|elif|with|for|while) .*:\\s*(?:#.*)?$|\\[--?\\w|f['\"]|[\\w.]*(?:print\\w*|log\\w*|info|warn\\w*|error|"
    "debug|write|add_argument|Error|Exception)\\(|['\"][^'\"]+['\"]\\)*,?$|[\\w.]+ = [\\w.]+\\.\\w+\\()";

struct setting_tables {
    struct message *rows;
    struct signature_set *messages, *scalers, *empty_results;
    struct key_tables *keys;
    struct regex *quoted, *loss;
};

struct setting_reader {
    struct setting_tables *tables;
    struct setup setup;
    struct scaler scaler;
};

struct setting_tables *setting_tables_new(void)
{
    const struct message_table *parts[] = {&precision_messages, &device_messages, &plan_messages,
                                           &training_messages};
    struct setting_tables *tables = xcalloc(1, sizeof *tables);
    size_t count = 0;
    for (size_t part = 0; part < COUNT_OF(parts); part++)
        for (size_t i = 0; i < parts[part]->count; i++)
            APPEND(tables->rows, count, parts[part]->rows[i]);
    tables->messages = signature_set_new(tables->rows, count, sizeof *tables->rows);
    tables->scalers = signature_set_new(scaler_messages, scaler_message_count, sizeof *scaler_messages);
    tables->empty_results =
        signature_set_new(empty_result_messages, empty_result_message_count, sizeof *empty_result_messages);
    tables->keys = key_tables_new();
    return tables;
}

void setting_tables_free(struct setting_tables *tables)
{
    if (!tables)
        return;
    signature_set_free(tables->messages);
    signature_set_free(tables->scalers);
    signature_set_free(tables->empty_results);
    key_tables_free(tables->keys);
    regex_free(tables->quoted);
    regex_free(tables->loss);
    free(tables->rows);
    free(tables);
}

bool setting_tables_want(const struct setting_tables *tables, struct span skeleton)
{
    return signature_set_wants(tables->messages, skeleton) ||
           signature_set_wants(tables->scalers, skeleton) ||
           signature_set_wants(tables->empty_results, skeleton) || key_tables_want(tables->keys, skeleton);
}

struct setting_reader *setting_reader_new(struct setting_tables *tables, struct recorder *recorder)
{
    struct setting_reader *reader = xcalloc(1, sizeof *reader);
    reader->tables = tables;
    reader->setup.recorder = reader->scaler.recorder = recorder;
    return reader;
}

void setting_reader_free(struct setting_reader *reader)
{
    free(reader);
}

static bool is_quoted(struct setting_tables *tables, struct span text)
{
    if (!tables->quoted)
        tables->quoted = regex_builtin(quoted_pattern);
    return regex_find(tables->quoted, text);
}

static void record_message(struct setup *setup, const struct line *line, const struct signature_match *match)
{
    const struct message *message = match->row;
    bool has_number = regex_group(match->regex, "value").start;
    double value = has_number ? regex_number(match->regex, "value") : message->value;
    struct span label = regex_group(match->regex, "label");
    if (message->kind == EVENT_AMP)
        setup_precision(setup, line, (unsigned)message->value);
    else if (label.start)
        recorder_event(setup->recorder, line, message->kind, value)->label = clean_copy(label, MAX_LABEL);
    else if (!has_number || (value > 0 && isfinite(value)))
        setup_state(setup, line, (struct fact){message->kind, value, message->label});
}

/* These are often tacked onto a line of metrics, and NaN reports may be one. */
static bool may_carry_metrics(enum event_kind kind)
{
    return kind == EVENT_CHECKPOINT || kind == EVENT_NAN_REPORTED || kind == EVENT_FRAMEWORK ||
           kind == EVENT_BATCH_SIZE;
}

/* Returns the offset of the first message whose numbers are no metrics, or SIZE_MAX. */
static size_t read_messages(struct setting_reader *reader, const struct line *line)
{
    size_t first = scaler_read(&reader->scaler, reader->tables->scalers, line);
    struct signature_match match = {0};
    while (signature_next(reader->tables->messages, line->text, &match)) {
        record_message(&reader->setup, line, &match);
        size_t offset = (size_t)(regex_matched(match.regex).start - line->text.start);
        if (offset < first && !may_carry_metrics(((const struct message *)match.row)->kind))
            first = offset;
    }
    if (signature_next(reader->tables->empty_results, line->text, &(struct signature_match){0}))
        recorder_implied_score(reader->setup.recorder, line, "mAP", 0);
    return first;
}

/* A message may be glued to a bar or a record, which must still be read. */
static bool holds_record(struct setting_tables *tables, struct span text, size_t offset)
{
    struct span before = {text.start, offset};
    if (span_has(before, "it/s") || span_has(before, "s/it"))
        return true;
    if (!tables->loss)
        tables->loss = regex_builtin("(?i)loss['\"]?(?: ?[:=] *['\"]?(?:-?\\d|nan|inf)| -?\\d+\\.\\d)");
    return regex_find(tables->loss, text);
}

bool setting_reader_line(struct setting_reader *reader, const struct line *line)
{
    if (is_quoted(reader->tables, line->text))
        return false;
    setup_begin_line(&reader->setup, line);
    bool only_settings = key_tables_want(reader->tables->keys, line->text) &&
                         keys_read(reader->tables->keys, &reader->setup, line);
    size_t message = read_messages(reader, line);
    return only_settings || (message != SIZE_MAX && !holds_record(reader->tables, line->text, message));
}
