/* Turns the exception that ends a traceback into a failure, or folds it into the one before it. */
#include <stdlib.h>
#include <string.h>

#include "parse/failures/quote.h"
#include "parse/failures/reader.h"

enum {
    LONGEST_PATH = 300,
    LONGEST_CODE = 120,
    SHORT_TAIL = 12, /* lines of advice after a message */
    LONG_TAIL = 120, /* Paddle and TensorFlow put a whole stack before the message */
};

void set_frame(struct failure *failure, struct span path, struct span line)
{
    char *safe = quotable(path, LONGEST_PATH);
    failure->at = xsprintf("%s:%.*s", safe, (int)line.length, line.start);
    free(safe);
}

void apply_traceback(const struct traceback *traceback, struct failure *failure)
{
    failure->flags |= FAILURE_TRACED;
    failure->first_line = traceback->first_line;
    if (traceback->path && traceback->line)
        set_frame(failure, span_of(traceback->path), span_of(traceback->line));
    if (failure->at && traceback->code && !traceback->interleaved)
        failure->code = quotable_code(span_of(traceback->code), LONGEST_CODE);
    if (traceback->settings & SETTING_LAUNCHER && !failure->at && !traceback->interleaved)
        failure->flags |= FAILURE_OF_LAUNCHER;
    if (traceback->interleaved)
        failure->flags |= FAILURE_TORN;
    if (traceback->settings & SETTING_UNFLUSHED)
        failure->flags |= FAILURE_UNFLUSHED;

    enum proof proof = PROOF_CAUGHT;
    if (traceback->settings & SETTING_HOOK) {
        proof = PROOF_DEATH;
    } else if (traceback->settings & SETTING_TOP) {
        proof = PROOF_UNCAUGHT;
    } else if (traceback->settings & SETTING_THREAD) {
        failure->flags |= FAILURE_THREAD;
        if (failure->fault == FAULT_EXCEPTION || fault_tier(failure->fault) > TIER_WAITING)
            proof = PROOF_HINT;
    } else if (traceback->settings & SETTING_BYSTANDER && !failure->at && failure->fault == FAULT_EXCEPTION) {
        proof = PROOF_HINT;
    }
    if (!(failure->flags & FAILURE_REPORT) || proof > failure->proof)
        failure->proof = proof;
}

/* What a queue, a pipe or a socket raises when the process at its other end has gone. */
static bool is_loose_end(struct span name)
{
    return span_is(name, "EOFError") || span_is(name, "ConnectionResetError") ||
           span_is(name, "ConnectionRefusedError") || span_is(name, "UnpicklingError");
}

static enum fault fault_in_setting(enum fault fault, unsigned settings, struct span name)
{
    if (fault == FAULT_ZERO_DIVISION && settings & SETTING_SCALER)
        return FAULT_ZERO_SCALE;
    if (fault == FAULT_DISK_FULL && settings & SETTING_SHARING)
        return FAULT_SHARED_MEMORY;
    bool is_unmet = fault == FAULT_EXCEPTION || fault == FAULT_TIMEOUT || fault == FAULT_CONNECTION_LOST ||
                    fault == FAULT_PEER_GONE;
    if (is_unmet && settings & SETTING_RENDEZVOUS)
        return FAULT_RENDEZVOUS;
    bool is_fatal = settings & (SETTING_TOP | SETTING_HOOK);
    if (fault == FAULT_EXCEPTION && settings & SETTING_RECEIVING)
        return is_fatal ? FAULT_WORKER_DIED : FAULT_BROKEN_PIPE;
    if (fault == FAULT_EXCEPTION && is_loose_end(name) && !is_fatal)
        return FAULT_BROKEN_PIPE;
    return fault;
}

static struct failure *failure_of(struct failure_reader *reader, const struct traceback *traceback,
                                  const struct raised *raised)
{
    struct failure *failure = recognise(reader, raised->message);
    if (!failure) {
        /* A torn line may hide the class from the table, which looks for it at the start. */
        enum fault fault = span_is(raised->name, "ZeroDivisionError")   ? FAULT_ZERO_DIVISION
                           : span_is(raised->name, "KeyboardInterrupt") ? FAULT_INTERRUPT
                                                                        : FAULT_EXCEPTION;
        failure = failure_saying(reader, fault, PROOF_CAUGHT, raised->message);
    }
    failure->fault = fault_in_setting(failure->fault, traceback->settings, raised->name);
    failure->exception = clean_copy(raised->name, LONGEST_CLASS);
    apply_traceback(traceback, failure);
    return failure;
}

/* Of an exception and one raised while handling it, the later stands unless the first says more. */
static bool outranks(const struct failure *later, const struct failure *first)
{
    if (first->fault == FAULT_INTERRUPT)
        return false;
    if (later->fault == FAULT_INTERRUPT)
        return first->fault == FAULT_EXCEPTION || fault_tier(first->fault) > TIER_WAITING;
    if (later->fault == FAULT_EXCEPTION && first->fault != FAULT_EXCEPTION)
        return fault_tier(first->fault) == TIER_ECHO;
    if (first->fault == FAULT_EXCEPTION)
        return fault_tier(later->fault) <= TIER_OUTSIDE || !first->at;
    if (fault_tier(later->fault) == fault_tier(first->fault))
        return later->fault == first->fault;
    return fault_tier(later->fault) < fault_tier(first->fault);
}

static void fold(struct failure_reader *reader, struct stream *stream, struct failure *later,
                 const struct line *line)
{
    struct failure *first = stream->last;
    if (later->proof > first->proof)
        first->proof = later->proof;
    first->flags |= later->flags & FAILURE_UNFLUSHED;
    first->last_line = line->number;
    /* A process pool raises its worker's exception again, from a frame further out. */
    bool is_copy = first->at && strcmp(first->message, later->message) == 0;
    if (stream->link == LINK_INNER || (!is_copy && outranks(later, first))) {
        take_meaning(reader, first, later, line);
    } else {
        if (!first->at) {
            first->at = later->at;
            first->code = later->code;
            later->at = later->code = NULL;
        }
        failure_free(later);
    }
    watch_failure(reader, first, line);
    stream->link = LINK_NONE;
}

/* Ray, TensorFlow and TorchScript go on with the real exception's frames. */
static bool wraps_frames(struct span message)
{
    return span_has(message, " ray::") || span_has(message, "RayTaskError") ||
           span_has(message, ": in user code:") || span_has(message, "due to worker errors:") ||
           span_has(message, "failed in the TorchScript interpreter");
}

/* Python goes on when it cannot write a log, but the job may then exit with nowhere to say why. */
static void hint_at_full_disk(struct failure_reader *reader, const struct traceback *traceback,
                              const struct line *line, const struct raised *raised)
{
    if (!span_has(raised->message, "[Errno 28]") && !span_has(raised->message, "[Errno 122]"))
        return;
    struct failure *failure = failure_of(reader, traceback, raised);
    failure->proof = PROOF_HINT;
    attribute(reader, failure, line);
    record_failure(reader, failure, line);
}

void raise_exception(struct failure_reader *reader, struct stream *stream, const struct line *line,
                     const struct raised *raised)
{
    struct traceback *traceback = &stream->traceback;
    traceback->open -= traceback->open > 0;
    traceback->has_raised = true;
    traceback->after_frame = traceback->wants_code = false;
    if ((traceback->settings & (SETTING_IGNORED | SETTING_TOP | SETTING_HOOK)) == SETTING_IGNORED) {
        hint_at_full_disk(reader, traceback, line, raised);
        stream_hold(stream, NULL);
        return;
    }
    struct failure *failure = failure_of(reader, traceback, raised);
    if (stream->last && stream->link != LINK_NONE && !(failure->flags & FAILURE_REPORT)) {
        fold(reader, stream, failure, line);
    } else {
        attribute(reader, failure, line);
        if (stream->in_summary && stream->entry_rank != NO_RANK && !(failure->flags & FAILURE_REPORT)) {
            failure->flags |= FAILURE_REPRINT;
            failure->proof = PROOF_CLOSING;
            failure->rank = stream->entry_rank;
            failure->local_rank = stream->entry_local;
        }
        stream_hold(stream, failure);
        stream->in_summary |= span_is(raised->name, "ChildFailedError");
        record_failure(reader, failure, line);
    }
    stream->open_ended = raised->message.start[raised->message.length - 1] == ':';
    stream->tail = stream->open_ended ? LONG_TAIL : SHORT_TAIL;
    if (wraps_frames(raised->message))
        stream->link = LINK_INNER;
}
