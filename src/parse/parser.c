/* Takes each line through its prefixes and its shape to the readers of records, settings and failures. */
#include <stdlib.h>
#include <string.h>

#include "formats/format.h"
#include "parse/failures/failures.h"
#include "parse/failures/quote.h"
#include "parse/layout.h"
#include "parse/patterns.h"
#include "parse/prefix.h"
#include "parse/reading.h"
#include "parse/settings/settings.h"
#include "parse/shapes.h"

enum {
    KEPT_LAYOUTS = 8
};

struct parser {
    struct parse_options options;
    struct store store;
    struct calendar calendar;
    struct shapes *shapes;
    struct reader *reader;
    struct patterns *patterns;
    struct failure_tables *failures;
    struct setting_tables *settings;
    unsigned best_likeness;
    struct text scratch;
    struct token tokens[MAX_TOKENS];
};

struct source {
    struct parser *parser;
    struct recorder *recorder;
    struct prefixes prefixes;
    struct failure_reader *failures;
    struct setting_reader *settings;
    bool listening;
    double arrival;
    uint32_t last_number;
    uint32_t summary_line;     /* the line that may go on with a closing summary */
    struct header *headers[2]; /* by phase */
    struct {
        uint64_t key;
        struct layout *layout;
    } layouts[KEPT_LAYOUTS]; /* JSON records often alternate between a few sets of keys */
    size_t layouts_made;
    char *dangling; /* a wrapped bar's last name, whose value starts the next line */
};

struct parser *parser_new(struct run *run, const struct parse_options *options, struct error *error)
{
    struct parser *parser = xcalloc(1, sizeof *parser);
    parser->options = *options;
    parser->patterns = patterns_new(&parser->options, error);
    if (!parser->patterns) {
        free(parser);
        return NULL;
    }
    parser->store = (struct store){.run = run, .options = &parser->options};
    parser->shapes = shapes_new(!options->no_shape_cache);
    parser->reader = reader_new(&parser->options);
    parser->failures = failure_tables_new();
    parser->settings = setting_tables_new();
    return parser;
}

void parser_free(struct parser *parser)
{
    if (!parser)
        return;
    setting_tables_free(parser->settings);
    failure_tables_free(parser->failures);
    reader_free(parser->reader);
    shapes_free(parser->shapes);
    patterns_free(parser->patterns);
    index_clear(&parser->store.metrics);
    free(parser->scratch.data);
    free(parser);
}

struct source *source_open(struct parser *parser, const struct log_file *file)
{
    struct source *source = xcalloc(1, sizeof *source);
    source->parser = parser;
    source->recorder = recorder_new(&parser->store, run_add_file(parser->store.run, file));
    prefixes_init(&source->prefixes, &parser->calendar, file->rank <= MAX_RANK ? file->rank : NO_RANK);
    source->failures = failure_reader_new(parser->failures, source->recorder);
    source->settings = setting_reader_new(parser->settings, source->recorder);
    source->listening = true;
    source->arrival = NAN;
    return source;
}

static void count_lines(struct source *source)
{
    uint32_t number = source->recorder->segment->last_line;
    source->parser->store.run->line_count += number - source->last_number;
    source->last_number = number;
}

void source_close(struct source *source)
{
    failure_reader_close(source->failures);
    setting_reader_free(source->settings);
    count_lines(source);
    recorder_free(source->recorder);
    header_free(source->headers[PHASE_TRAIN]);
    header_free(source->headers[PHASE_EVAL]);
    for (size_t i = 0; i < KEPT_LAYOUTS; i++)
        layout_free(source->layouts[i].layout);
    free(source->dangling);
    free(source);
}

void source_set_arrival(struct source *source, double now)
{
    source->arrival = now;
}

void source_settle(struct source *source)
{
    recorder_settle(source->recorder);
    count_lines(source);
}

void source_remark(struct source *source, uint32_t line, bool incomplete, char *message)
{
    run_remark(source->parser->store.run, source->recorder->file, line, incomplete, message);
}

/* Messages are looked up by their words, and `nan` and `inf` are words to them. */
static struct span spelled_out(struct text *scratch, struct span skeleton)
{
    if (!memchr(skeleton.start, TOKEN_NAN, skeleton.length) &&
        !memchr(skeleton.start, TOKEN_INFINITY, skeleton.length))
        return skeleton;
    scratch->length = 0;
    for (size_t i = 0; i < skeleton.length; i++) {
        if (skeleton.start[i] == TOKEN_NAN || skeleton.start[i] == TOKEN_INFINITY)
            text_add(scratch, skeleton.start[i] == TOKEN_NAN ? "nan" : "inf", 3);
        else
            text_add(scratch, skeleton.start + i, 1);
    }
    return (struct span){scratch->data, scratch->length};
}

static struct shape *shape_of(struct parser *parser, struct span text)
{
    struct shape *shape = shapes_find(parser->shapes, text, parser->tokens);
    if (!shape->reading) {
        shape->reading = reading_of(parser->reader, shape->skeleton);
        struct span words = spelled_out(&parser->scratch, shape->skeleton);
        shape->reading->may_be_failure = failure_tables_want(parser->failures, words);
        shape->reading->may_be_setting = setting_tables_want(parser->settings, words);
    }
    return shape;
}

static void note_likeness(struct source *source, const struct line *line, unsigned likeness)
{
    enum {
        LONGEST_EXAMPLE = 200
    };
    struct run *run = source->parser->store.run;
    source->parser->best_likeness = likeness;
    free(run->likeliest_line);
    run->likeliest_line = quotable(line->text, LONGEST_EXAMPLE);
    run->likeliest_at = recorder_where(source->recorder, line);
}

static struct plan *plans_of(struct source *source, const struct reading *reading)
{
    const struct header *header = reading->header;
    if (header) {
        struct header **kept = &source->headers[header->is_eval ? PHASE_EVAL : PHASE_TRAIN];
        if (!*kept || (*kept)->key != header->key) {
            header_free(*kept);
            *kept = header_copy(header);
        }
    }
    for (size_t phase = 0; reading->row && phase < COUNT_OF(source->headers); phase++) {
        struct plan *plan = row_plan(reading->row, source->headers[phase], &source->parser->options);
        if (plan)
            return plan;
    }
    return reading->plans;
}

static void record_shape(struct source *source, const struct line *line, const struct shape *shape)
{
    struct parser *parser = source->parser;
    const struct reading *reading = shape->reading;
    if (reading->opens_summary || (line->number == source->summary_line && reading->may_be_in_summary)) {
        source->summary_line = line->number + 1;
        return;
    }
    struct plan *plans = plans_of(source, reading);
    for (struct plan *plan = plans; plan; plan = plan->next)
        record(source->recorder, line, plan, parser->tokens);
    if (plans && shape->token_count > MAX_TOKENS)
        recorder_limit(source->recorder, line->number, "numbers on one line", MAX_TOKENS);
    if (reading->dangling && source->recorder->current &&
        source->recorder->current->draw.wraps_at == line->number + 1)
        source->dangling = xstrdup(reading->dangling);
    if (reading->likeness > parser->best_likeness)
        note_likeness(source, line, reading->likeness);
}

/* Reads `head` and `tail` joined, in place of the line's own text. */
static void record_other_text(struct source *source, struct line line, struct span head, struct span tail)
{
    char *text = xcalloc(head.length + tail.length + 1 + LINE_SLACK, 1);
    memcpy(mempcpy(text, head.start, head.length), tail.start, tail.length);
    line.text = (struct span){text, head.length + tail.length};
    record_shape(source, &line, shape_of(source->parser, line.text));
    free(text);
}

/* Input that stops inside its last number must not yield it. Returns how much of the line is sound. */
static size_t sound_length(struct source *source, const struct line *line, const struct shape *shape)
{
    if (shape->token_count == 0 || shape->token_count > MAX_TOKENS)
        return line->text.length;
    int slot = (int)shape->token_count - 1;
    const struct token *token = &source->parser->tokens[slot];
    const char *after = token->start + token->length;
    size_t rest = (size_t)(line->text.start + line->text.length - after);
    bool could_go_on = rest == 0 || (rest <= 2 && strspn(after, ".eE+-") == rest && *after != '-') ||
                       (rest == 1 && *after == ',' && token->exponent == 0);
    const struct plan *plan = plans_of(source, shape->reading);
    while (plan && plan->next)
        plan = plan->next;
    if (!could_go_on ||
        (plan && rest == 0 && is_whole_value(source->recorder, line->rank, plan, slot, token)))
        return line->text.length;
    if (slot > 0 && token->start[-1] == ',' && token[-1].start + token[-1].length + 1 == token->start)
        token--; /* `12,0` of `12,041` */
    return (size_t)(token->start - line->text.start);
}

static void read_records(struct source *source, const struct line *line, const struct shape *shape)
{
    if (source->parser->options.pattern_count > 0 &&
        patterns_read(source->parser->patterns, source->recorder, line))
        return;
    size_t length = line->end == LINE_END_CUT ? sound_length(source, line, shape) : line->text.length;
    if (source->dangling) {
        char *name = xsprintf("%s: ", source->dangling);
        free(source->dangling);
        source->dangling = NULL;
        record_other_text(source, *line, span_of(is_number(shape->skeleton.start[0]) ? name : ""),
                          (struct span){line->text.start, length});
        free(name);
    } else if (length < line->text.length) {
        record_other_text(source, *line, span_of(""), (struct span){line->text.start, length});
    } else {
        record_shape(source, line, shape);
    }
}

void source_line(struct source *source, struct span text, enum line_end end, uint32_t number)
{
    struct parser *parser = source->parser;
    struct line line;
    line.raw = text;
    line.end = end;
    line.number = number;
    if (!prefixes_strip(&source->prefixes, &line))
        return;
    if (source->prefixes.rank_too_high)
        recorder_limit(source->recorder, number, "as a rank's number", MAX_RANK);

    const struct shape *shape = shape_of(parser, line.text);
    const struct reading *reading = shape->reading;
    if (reading->time_slot != NO_SLOT && isnan(line.time))
        timestamp_read(&source->prefixes.clock, parser->tokens[reading->time_slot].start, &line.time);
    line.timed = !isnan(line.time);
    if (!line.timed && !source->prefixes.clock.has_day)
        line.time = source->arrival;
    else if (line.timed && isnan(source->recorder->last_stamp.time))
        recorder_forget_arrivals(source->recorder);

    bool claimed = false;
    if (source->listening || reading->may_be_failure) {
        struct failure_verdict verdict = failure_reader_line(source->failures, &line);
        source->listening = verdict.listening;
        claimed = verdict.claimed;
    }
    if (line.text.length > 0)
        recorder_track(source->recorder, line.rank);
    if (!claimed && !(reading->may_be_setting && setting_reader_line(source->settings, &line) &&
                      !(reading->plans && reading->plans->bar.kind != BAR_NONE)))
        read_records(source, &line, shape);
    recorder_saw(source->recorder, &line);
}

struct layout *source_layout(struct source *source, const char *format, const char *const *names,
                             size_t count, enum phase phase)
{
    uint64_t key = span_hash(span_of(format)) + phase;
    for (size_t i = 0; i < count; i++)
        key = key * 31 + span_hash(span_of(names[i]));
    for (size_t i = 0; i < KEPT_LAYOUTS; i++)
        if (source->layouts[i].layout && source->layouts[i].key == key)
            return source->layouts[i].layout;
    size_t place = source->layouts_made++ % KEPT_LAYOUTS;
    layout_free(source->layouts[place].layout);
    source->layouts[place].key = key;
    return source->layouts[place].layout =
               layout_new(format_named(format), names, count, phase, &source->parser->options);
}

void source_row(struct source *source, struct layout *layout, const struct cell *cells, uint32_t line)
{
    int rank = source->prefixes.file_rank;
    struct line row = {
        .number = line, .time = source->arrival, .rank = rank, .local_rank = rank, .task = NO_RANK};
    layout_record(layout, source->recorder, row, cells);
}
