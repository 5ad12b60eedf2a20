/* An axis: where a value falls on it, and the round values to label. */
#pragma once

#include "trainvet/text.h"

enum {
    MOST_TICKS = 16
};

struct scale {
    double low, high; /* low < high */
    bool log;         /* then low > 0 */
};

struct tick {
    double value;
    struct shown label;
};

struct ticks {
    struct tick items[MOST_TICKS];
    size_t count;
};

/* Spans `low` to `high`, with room around a single value; 0 to 1 if there is no value (low > high). */
struct scale scale_over(double low, double high, bool log);

/* From 0 at `low` to 1 at `high`. Values beyond them, such as 0 on a log scale, stay at the edge. */
double scale_position(struct scale scale, double value);

/* Up to MOST_TICKS multiples of `step`; on a log scale, one for every `step` powers of ten. */
struct ticks scale_ticks_every(struct scale scale, double step);
/* At most about `most` round values, in rising order. `whole` keeps to integers, for steps. */
struct ticks scale_ticks(struct scale scale, size_t most, bool whole);
