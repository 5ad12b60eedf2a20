/* Turns one message into a failure, and failures into events. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "parse/failures/quote.h"
#include "parse/failures/reader.h"

enum {
    LONGEST_MESSAGE = 240,
    LONGEST_NAME = 120,
    LONGEST_SEARCH = 4096, /* a message says what it is long before this */
    MAX_RANK = 1 << 20,
};

int rank_in(const struct regex *regex, const char *name)
{
    double rank = regex_number(regex, name);
    return rank >= 0 && rank < MAX_RANK ? (int)rank : NO_RANK;
}

static void take_name(char **name, const struct regex *regex, const char *group)
{
    struct span found = regex_group(regex, group);
    if (found.start && !*name)
        *name = quotable(found, LONGEST_NAME);
}

/* Every library means powers of 1024, whether it prints GiB, GB or G. */
static double unit_of(struct span amount)
{
    static const char prefixes[] = "KMGT";
    for (size_t i = 0; i < strlen(prefixes); i++)
        if (memchr(amount.start, prefixes[i], amount.length))
            return pow(1024, (double)i + 1);
    return 1;
}

static double amount_in(const struct regex *regex, const char *name)
{
    struct span amount = regex_group(regex, name);
    return amount.start ? regex_number(regex, name) * unit_of(amount) : NAN;
}

static void take_figure(struct failure *failure, enum figure figure, double value)
{
    if (isnan(failure->figures[figure]) && isfinite(value))
        failure->figures[figure] = value;
}

static void take_date(struct failure *failure, struct span date)
{
    struct tm fields = {0};
    if (date.start && strptime(date.start, "%Y-%m-%dT%H:%M:%S", &fields)) {
        failure->time = (double)timegm(&fields);
        failure->flags |= FAILURE_ZONELESS;
    }
}

static void take_figures(struct failure *failure, const struct regex *regex)
{
    static const char *const groups[] = {
        [FIGURE_REQUESTED] = "requested", [FIGURE_FREE] = "free",         [FIGURE_CAPACITY] = "capacity",
        [FIGURE_ALLOCATED] = "allocated", [FIGURE_RESERVED] = "reserved", [FIGURE_DEVICE] = "device",
        [FIGURE_TIMEOUT] = "timeout",     [FIGURE_SEQUENCE] = "sequence", [FIGURE_GROUP] = "group",
        [FIGURE_ELEMENTS] = "elements",   [FIGURE_PORT] = "port",         [FIGURE_XID] = "xid",
        [FIGURE_REPLICA] = "replica",     [FIGURE_WORKER] = "worker"};
    for (enum figure figure = 0; figure < COUNT_OF(groups); figure++)
        take_figure(failure, figure, amount_in(regex, groups[figure]));
    take_figure(failure, FIGURE_TIMEOUT, regex_number(regex, "milliseconds") / 1000);
    take_figure(failure, FIGURE_RESERVED, failure->figures[FIGURE_ALLOCATED] + amount_in(regex, "spare"));
    take_name(&failure->host, regex, "host");
    take_name(&failure->operation, regex, "operation");
    take_date(failure, regex_group(regex, "date"));
    if (failure->local_rank == NO_RANK)
        failure->local_rank = rank_in(regex, "local");
}

static struct span searchable(struct span text)
{
    /* What is glued to the end of a long bar is at the end. */
    if (text.length > LONGEST_SEARCH && span_has((struct span){text.start, LONGEST_NAME}, "%|"))
        return rest_from(text, text.start + text.length - LONGEST_SEARCH);
    return (struct span){text.start, text.length < LONGEST_SEARCH ? text.length : LONGEST_SEARCH};
}

/* The end of a logger's "4121 api.py:897] " at the start of the text, or NULL. */
static const char *end_of_place(struct span text)
{
    const char *end = memchr(text.start, ']', text.length);
    const char *digits = end;
    while (digits && digits > text.start && is_digit(digits[-1]))
        digits--;
    bool is_place = digits != end && digits > text.start && digits[-1] == ':' && end[1] == ' ';
    return is_place && !memchr(text.start, '[', (size_t)(end - text.start)) ? end + 1 : NULL;
}

/* The message without a logger's prefix, or a bar or a metric line that it is glued to. */
static struct span unglued(struct span text, struct span matched)
{
    struct span before = {text.start, (size_t)(matched.start - text.start)};
    const char *bar = span_find(before, "%|");
    const char *place = end_of_place(before);
    if (place)
        return rest_from(text, place);
    const char *bracket = bar ? memrchr(bar, ']', (size_t)(matched.start - bar)) : NULL;
    if (bracket)
        return rest_from(text, bracket + 1);
    return before.length > LONGEST_MESSAGE - LONGEST_NAME / 2 ? rest_from(text, matched.start) : text;
}

struct failure *failure_saying(struct failure_reader *reader, enum fault fault, enum proof proof,
                               struct span text)
{
    struct failure *failure = failure_new(fault, proof);
    failure->message = quotable(text, LONGEST_MESSAGE);
    struct signature_match match = {0};
    while (signature_next(reader->tables->figures, searchable(text), &match)) {
        take_figures(failure, match.regex);
        if (failure->member == NO_RANK)
            failure->member = rank_in(match.regex, "member");
    }
    /* The watchdog numbers a rank within its process group, which only for the first is the whole job. */
    if (!(failure->figures[FIGURE_GROUP] > 0))
        failure->rank = failure->member;
    return failure;
}

void apply_status(const struct failure_reader *reader, struct failure *failure, double status)
{
    if (!(fabs(status) < 256))
        status = 1;
    int signal = signal_of_status((int)status);
    failure->fault = fault_of_status((int)status);
    failure->figures[signal ? FIGURE_SIGNAL : FIGURE_STATUS] = signal ? signal : status;
    bool first_to_fail = failure->flags & FAILURE_BLAMED;
    if (failure->fault == FAULT_SIGKILL && reader->watch.forced && !first_to_fail)
        failure->fault = FAULT_TERMINATED;
    else if (failure->fault == FAULT_TERMINATED && (first_to_fail || failure->flags & LAUNCHER_RECEIVED))
        failure->fault = FAULT_STOP_SIGNAL;
}

static double status_in(const struct regex *regex)
{
    struct span signal = regex_group(regex, "signal");
    if (!signal.start)
        return regex_number(regex, "status");
    return is_digit(signal.start[0]) ? -regex_number(regex, "signal") : -signal_named(signal);
}

/* A launcher prints a worker's whole command before its status, so the end of a long line counts too. */
static bool find_fault(struct failure_reader *reader, struct span text, struct signature_match *match)
{
    if (signature_next(reader->tables->faults, searchable(text), match))
        return true;
    if (text.length <= LONGEST_SEARCH)
        return false;
    *match = (struct signature_match){0};
    struct span end = rest_from(text, text.start + text.length - LONGEST_NAME);
    return signature_next(reader->tables->faults, end, match) &&
           ((const struct fault_row *)match->row)->flags & FAILURE_REPORT;
}

struct failure *recognise(struct failure_reader *reader, struct span text)
{
    struct signature_match match = {0};
    if (!find_fault(reader, text, &match))
        return NULL;
    const struct fault_row *row = match.row;
    struct failure *failure =
        failure_saying(reader, row->fault, row->proof, unglued(text, regex_matched(match.regex)));
    failure->flags |= row->flags;
    if (rank_in(match.regex, "rank") != NO_RANK)
        failure->rank = rank_in(match.regex, "rank");
    failure->task = rank_in(match.regex, "task");
    failure->suspect = rank_in(match.regex, "suspect");
    take_figures(failure, match.regex);
    take_name(&failure->variant, match.regex, "variant");
    if (!isnan(status_in(match.regex)))
        apply_status(reader, failure, status_in(match.regex));
    if (regex_group(match.regex, "tasks").start)
        failure->flags |= FAILURE_SEVERAL;
    count_worker(reader, failure, match.regex);
    return failure;
}

/* A line of a listing or a dump, or one that says how the job gets round the failure. */
static const char MENTION[] =
    "^(?:# |(?:el)?if |except\\b|raise |assert |return |print\\(|logg\\w+\\.\\w+\\(|['\"]|\\w+ ?= ?['\"]|Namespace\\()"
    "|(?<handled>(?i)\\b(?:skipping|retrying|ignoring|will retry|falling back|attempting to recover)\\b)";

struct failure *recognise_line(struct failure_reader *reader, struct span text)
{
    struct failure *failure = recognise(reader, text);
    if (!failure || failure->flags & FAILURE_REPORT || failure->proof != PROOF_CAUGHT)
        return failure;
    if (!reader->tables->mention)
        reader->tables->mention = regex_builtin(MENTION);
    if (!regex_find(reader->tables->mention, searchable(text)))
        return failure;
    failure->proof = PROOF_HINT;
    if (regex_group(reader->tables->mention, "handled").start)
        return failure;
    failure_free(failure);
    return NULL;
}

/* A launcher's prefix says where the launcher runs, not which rank it speaks of. */
static bool speaks_for_itself(const struct failure *failure, const struct line *line)
{
    if (!(failure->flags & FAILURE_REPORT))
        return true;
    return !(failure->flags & FAILURE_SPAWNER) && line->rank_source != RANK_FROM_TASK;
}

void attribute(const struct failure_reader *reader, struct failure *failure, const struct line *line)
{
    if (speaks_for_itself(failure, line)) {
        bool names_rank = line->rank_source == RANK_FROM_FILE && line->local_rank == NO_RANK;
        if (line->rank_source == RANK_FROM_GLOBAL || (names_rank && failure->rank == NO_RANK))
            failure->rank = line->rank;
        if (line->local_rank != NO_RANK)
            failure->local_rank = line->local_rank;
        if (failure->task == NO_RANK)
            failure->task = line->task;
        if (reader->copy_left > 0 && failure->local_rank == NO_RANK)
            failure->local_rank = reader->copied_rank;
    }
    if (!failure->host && line->host.length > 0 && !span_has(line->host, "pid="))
        failure->host = quotable(line->host, LONGEST_NAME);
    if (line->timed) {
        failure->time = line->time;
        failure->flags &= ~(unsigned)FAILURE_ZONELESS;
    }
    if (span_has(line->raw, "x across cluster]")) /* Ray prints one line for many workers */
        failure->flags |= FAILURE_SEVERAL;
    failure->heard = recorder_last_stamp(reader->recorder);
    failure->line = failure->last_line = line->number;
    if (failure->first_line == 0)
        failure->first_line = line->number;
}

/* The settings reader never sees a claimed line, so what such a line says of the numbers is added here. */
static void tell_of_numbers(struct failure_reader *reader, const struct failure *failure,
                            const struct line *line)
{
    if (failure->fault == FAULT_SCALE_EXHAUSTED || failure->fault == FAULT_ZERO_SCALE)
        recorder_event(reader->recorder, line, EVENT_SCALE_EXHAUSTED, NAN);
    else if (failure->fault == FAULT_NOT_FINITE)
        recorder_event(reader->recorder, line, EVENT_NAN_REPORTED, 1);
}

/* Ranks that have trained did meet; what they lose later is the node that held the rendezvous. */
static enum fault fault_by_now(const struct failure_reader *reader, enum fault fault)
{
    return fault == FAULT_RENDEZVOUS && has_trained(reader->segment) ? FAULT_CONNECTION_LOST : fault;
}

void record_failure(struct failure_reader *reader, struct failure *failure, const struct line *line)
{
    failure_free(reader->latest);
    reader->latest = failure_hold(failure);
    watch_failure(reader, failure, line);
    failure->flags &= ~(unsigned)LAUNCHER_MASK;
    failure->fault = fault_by_now(reader, failure->fault);
    tell_of_numbers(reader, failure, line);
    segment_add_event(reader->segment, (struct event){.kind = EVENT_FAILURE,
                                                      .rank = failure->rank,
                                                      .at = recorder_where(reader->recorder, line),
                                                      .value = NAN,
                                                      .failure = failure});
}

static void swap_if_known(char **kept, char **other)
{
    if (*other) {
        char *old = *kept;
        *kept = *other;
        *other = old;
    }
}

void take_meaning(struct failure_reader *reader, struct failure *kept, struct failure *other,
                  const struct line *line)
{
    if (other->fault != kept->fault)
        tell_of_numbers(reader, other, line);
    kept->fault = fault_by_now(reader, other->fault);
    if (other->suspect != NO_RANK || !(kept->flags & FAILURE_SEVERAL))
        kept->suspect = other->suspect;
    kept->line = line->number;
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        if (!isnan(other->figures[i]))
            kept->figures[i] = other->figures[i];
    if (other->at) {
        free(kept->code);
        kept->code = NULL;
    }
    swap_if_known(&kept->message, &other->message);
    swap_if_known(&kept->exception, &other->exception);
    swap_if_known(&kept->at, &other->at);
    swap_if_known(&kept->code, &other->code);
    swap_if_known(&kept->host, &other->host);
    swap_if_known(&kept->operation, &other->operation);
    swap_if_known(&kept->variant, &other->variant);
    failure_free(other);
}
