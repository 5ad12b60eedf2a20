/* How fast a launch trains. */
#pragma once

#include "stats/curve.h"

struct pace {
    const struct series *series; /* the best source of the step time; NULL if there is none */
    double seconds;              /* a steady step, warm-up left out; NaN if unknown */
    bool doubtful;               /* the figure may be for an epoch or a logging interval instead */
};

struct pace launch_pace(const struct launch *launch);

/* Whether a timing is of the step on which an epoch's loader starts. It may be the only one printed. */
bool is_first_batch(const struct series *series, const struct where *at);
/*
 * A time or a rate as seconds for each step (or, from a rate of samples, for each sample), without the first
 * value, which holds the warm-up, or any first batch. A step time that leaves out the data wait gets it
 * added.
 */
struct curve pace_curve(const struct launch *launch, const struct series *series);

/* The same, except that a mean over the whole run, which would hide a change, is taken apart. */
struct curve pace_curve_unsmoothed(const struct launch *launch, const struct series *series);

/* Whether the loss and the step time climb in proportion, as they do over batches sorted by length. */
bool batches_grow_longer(const struct launch *launch);

/* The steps that the schedule still holds after the last line; NaN if the log does not give its length. */
double launch_steps_left(const struct launch *launch);
/* The seconds that those will take at `pace`; NaN if unknown. */
double launch_time_left(const struct launch *launch, const struct pace *pace);
/* The samples in one step over all ranks, as configured or printed; NaN if unknown. */
double launch_batch_size(const struct launch *launch);
/* NaN if the log does not give the length of the schedule in epochs. */
double launch_planned_epochs(const struct launch *launch);
/* NaN if the log does not count the steps within each epoch. */
double launch_steps_per_epoch(const struct launch *launch);
/* The value of the last event of a kind; NaN if there is none. */
double launch_stated(const struct launch *launch, enum event_kind kind);
