/* Lining two runs up. Epochs and samples mean the same whatever the batch, so they come before steps. */
#include <math.h>

#include "stats/pace.h"
#include "stats/select.h"
#include "trainvet/comparison.h"

/* Whole epochs are too coarse to line runs up by unless there are this many. */
static const double FEWEST_WHOLE_EPOCHS = 3;

struct ruler ruler_of(enum axis axis, const struct launch *launch)
{
    const struct progress *lead = launch_lead(launch);
    return (struct ruler){axis, lead && lead->steps_restart, launch_steps_per_epoch(launch),
                          axis == AXIS_SAMPLES ? launch_batch_size(launch) : NAN};
}

double ruler_position(const struct ruler *ruler, const struct where *where)
{
    double step = ruler->steps_restart || where->step == NO_STEP ? where->progress : (double)where->step;
    switch (ruler->axis) {
    case AXIS_EPOCH:
        if (!(ruler->steps_per_epoch > 0))
            return where->epoch;
        return where->epoch +
               (where->step == NO_STEP ? 1 : fmin((double)where->step / ruler->steps_per_epoch, 1));
    case AXIS_SAMPLES:
        return step * ruler->batch;
    case AXIS_STEP:
        return step;
    case AXIS_LINE:
        return where->progress;
    default:
        return NAN;
    }
}

double axis_position(enum axis axis, const struct launch *launch, const struct where *where)
{
    struct ruler ruler = ruler_of(axis, launch);
    return ruler_position(&ruler, where);
}

static bool counts_parts_of_epochs(const struct launch *launch)
{
    double last = launch_lead(launch)->last.epoch;
    if (launch_steps_per_epoch(launch) > 0 || last > floor(last))
        return true;
    /* A finished run ends on a whole epoch, so its last line alone does not tell. */
    const struct series *loss = launch_main_loss(launch);
    for (size_t i = 0; loss && i < loss->bucket_count; i++)
        if (loss->buckets[i].last_at.epoch > floor(loss->buckets[i].last_at.epoch))
            return true;
    return false;
}

static bool allows(enum axis axis, const struct launch *launch)
{
    const struct progress *lead = launch_lead(launch);
    if (!lead)
        return false;
    if (axis == AXIS_EPOCH) {
        bool has_many = lead->last.epoch - lead->first.epoch >= FEWEST_WHOLE_EPOCHS;
        bool has_nothing_finer = !lead->counts_steps && !isnan(lead->last.epoch);
        return has_many || has_nothing_finer || counts_parts_of_epochs(launch);
    }
    return axis == AXIS_LINE || (lead->counts_steps && (axis == AXIS_STEP || launch_batch_size(launch) > 0));
}

enum axis axis_between(const struct launch *base, const struct launch *other)
{
    for (enum axis axis = AXIS_EPOCH; axis <= AXIS_LINE; axis++) {
        bool same_as_steps = axis == AXIS_SAMPLES && launch_batch_size(base) == launch_batch_size(other);
        if (!same_as_steps && allows(axis, base) && allows(axis, other))
            return axis;
    }
    return AXIS_NONE;
}

const char *axis_name(enum axis axis)
{
    static const char *const names[] = {"nothing", "epoch", "samples", "step", "line"};
    return names[axis];
}
