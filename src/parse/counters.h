/* Follows the step and epoch that one kind of line prints, and turns them into progress. */
#pragma once

#include <math.h>

#include "parse/names.h"

/* As printed on one line; NaN where it says nothing. */
struct counts {
    double step, step_total, epoch, epoch_total;
    double context_epoch; /* from the line, or else from a heading before it */
};

struct counters {
    uint64_t key;
    uint64_t records;
    struct counts last;
    double first_step, first_epoch;
    double offset; /* steps in the epochs before this one, if the step restarts */
    double stride; /* between the last two steps */
    double progress;
    bool restarts; /* the step starts again each epoch */
    bool is_global;
    bool is_shared; /* several ranks print it with no prefix, so it may step back a little */
};

enum movement {
    MOVED_ON,
    MOVED_NOWHERE,
    MOVED_TO_NEXT_EPOCH,
    MOVED_BACK_TO_START, /* a new launch; nothing was changed */
};

/* `is_bar`: a count that falls is then always a new round of the bar. */
enum movement counters_move(struct counters *counters, const struct counts *now, enum counter_kind kind,
                            bool is_bar);

static inline bool same_value(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}
