#include "stats/pace.h"

#include <math.h>
#include <string.h>

#include "stats/robust.h"
#include "stats/select.h"

/* A printed time this many times the clock's covers more than one step. */
static const double CLOCK_DISAGREES = 3;
/* Each stretch of a run mean magnifies its rounding error once more. */
static const double MOST_STRETCHES = 64;
/* No real schedule has more. */
static const double MOST_EPOCHS = 10000;

static double data_wait(const struct launch *launch)
{
    const struct series *data = launch_series_of(launch, ROLE_DATA_TIME, PHASE_TRAIN);
    if (!data)
        return 0;
    struct curve curve = curve_raw(data);
    double wait = level_of(curve.values, curve.count) * data->meaning.scale;
    curve_free(&curve);
    return fmax(wait, 0);
}

/* Turns a mean over the whole run into the means of its stretches, as few as its last digit calls for. */
static void undo_run_mean(struct curve *curve)
{
    if (curve->count < 3)
        return;
    double digits = fabs(curve->series->last) / curve->series->resolution;
    size_t stride = curve->count / (size_t)fmax(fmin(digits / 20, MOST_STRETCHES), 1) + 1, kept = 0;
    double origin = series_first(curve->series).at.progress - curve_steps(curve, 0, 1);
    double steps = curve->samples[0].at->progress - origin, total = steps * curve->values[0];
    for (size_t i = stride; i < curve->count; i += stride) {
        double now = curve->samples[i].at->progress - origin, mean = curve->values[i];
        double stretch = (now * mean - total) / (now - steps);
        if (stretch > 0 && isfinite(stretch)) {
            curve->values[kept] = stretch;
            curve->samples[kept++] = curve->samples[i];
        }
        steps = now;
        total = now * mean;
    }
    curve->count = kept;
}

struct curve pace_curve_unsmoothed(const struct launch *launch, const struct series *series)
{
    struct curve curve = pace_curve(launch, series);
    if (series->meaning.smoothing == SMOOTHING_RUN_MEAN)
        undo_run_mean(&curve);
    return curve;
}

bool is_first_batch(const struct series *series, const struct where *at)
{
    return series->origin == ORIGIN_PRINTED && series->meaning.smoothing <= SMOOTHING_WINDOW &&
           (at->step == 0 || at->step == 1);
}

struct curve pace_curve(const struct launch *launch, const struct series *series)
{
    struct curve curve = curve_of(series);
    bool is_rate = series->meaning.role == ROLE_THROUGHPUT;
    double extra = series->meaning.traits & TRAIT_EXCLUDES_DATA ? data_wait(launch) : 0;
    size_t kept = 0;
    for (size_t i = 1; i < curve.count; i++) {
        double seconds = is_rate ? 1 / curve.values[i] : curve.values[i] * series->meaning.scale + extra;
        if (seconds >= 0 && isfinite(seconds) && !is_first_batch(series, curve.samples[i].at)) {
            curve.values[kept] = seconds;
            curve.samples[kept++] = curve.samples[i];
        }
    }
    curve.count = kept;
    return curve;
}

/* NaN where the values round to 0. */
static double steady_seconds(const struct launch *launch, const struct series *series)
{
    if (!series)
        return NAN;
    struct curve curve = pace_curve(launch, series);
    double seconds = level_of(curve.values, curve.count);
    curve_free(&curve);
    return seconds > 0 ? seconds : NAN;
}

/* A `time` that rises on every line, and in step with them, is the time elapsed. */
static bool is_elapsed_time(const struct series *series)
{
    struct point first = series_first(series);
    double steps = series_last(series).at.progress - first.at.progress;
    /* A step that slows steadily starts well above what its growth so far accounts for. */
    double gain = (series_max(series) - first.value) / steps, stride = steps / (double)series->count;
    if (series->last == series_max(series) && first.value > 3 * gain * fmax(first.at.progress, stride) &&
        !(series->meaning.traits & TRAIT_MAYBE_INTERVAL))
        return false;
    double rises = 0, resets = 0;
    for (size_t i = 0; i < series->bucket_count; i++) {
        rises += series->buckets[i].rises;
        resets += series->buckets[i].resets;
    }
    return series->meaning.role == ROLE_STEP_TIME && series->count >= 4 && rises >= 1.5 * resets &&
           rises + resets >= 0.95 * (double)(series->count - 1) &&
           series_max(series) > 2 * series_min(series);
}

/* Higher is better; 0 is no source. Means over an epoch or the run lag too far behind to come first. */
static int source_standing(const struct series *series)
{
    const struct meaning *meaning = &series->meaning;
    bool is_rate = meaning->role == ROLE_THROUGHPUT && (meaning->traits & TRAIT_STEPS_PER_SECOND);
    if (series->phase != PHASE_TRAIN || series->count < 2 || meaning->smoothing == SMOOTHING_PEAK ||
        (meaning->role != ROLE_STEP_TIME && !is_rate))
        return 0;
    if (series->origin != ORIGIN_PRINTED)
        return series->origin == ORIGIN_BAR ? 4 : series->origin == ORIGIN_CLOCK ? 3 : 0;
    if (is_elapsed_time(series))
        return 0;
    if (meaning->smoothing == SMOOTHING_EPOCH_MEAN || meaning->smoothing == SMOOTHING_RUN_MEAN)
        return meaning->smoothing == SMOOTHING_EPOCH_MEAN ? 2 : 1;
    return is_rate ? 5 : 6;
}

static const struct series *best_source(const struct launch *launch, bool printed)
{
    const struct series *best = NULL;
    int best_standing = 0;
    for (size_t i = 0; i < launch->series_count; i++) {
        const struct series *series = launch->series[i];
        int standing = (series->origin == ORIGIN_PRINTED) == printed ? source_standing(series) : 0;
        bool far_longer = best && series->count / 4 > best->count;
        bool far_shorter = best && best->count / 4 > series->count;
        if (standing > 0 && (far_longer || (standing > best_standing && !far_shorter))) {
            best = series;
            best_standing = standing;
        }
    }
    return best;
}

/* With no clock to check it by, a bare `time` on every hundredth step may be for all hundred. */
static bool printed_is_doubtful(const struct launch *launch, const struct series *series)
{
    const struct progress *lead = launch_lead(launch);
    if (!(series->meaning.traits & TRAIT_MAYBE_INTERVAL) ||
        launch_series_of(launch, ROLE_DATA_TIME, PHASE_TRAIN))
        return false;
    double steps = series_last(series).at.progress - series_first(series).at.progress;
    return !lead || !lead->counts_steps || steps > 1.5 * (double)series->count;
}

/* Nobody evaluates after every step, so steps that each have an evaluation are epochs or rounds. */
static bool steps_are_rounds(const struct launch *launch, const struct progress *lead)
{
    const struct series *eval = launch_series_of(launch, ROLE_LOSS, PHASE_EVAL);
    eval = eval ? eval : launch_series_of(launch, ROLE_SCORE, PHASE_EVAL);
    if (!eval)
        return false;
    struct curve curve = curve_of(eval);
    bool are_rounds = curve.count > 2 && 2 * (double)curve.count > lead->last.progress - lead->first.progress;
    curve_free(&curve);
    return are_rounds;
}

struct pace launch_pace(const struct launch *launch)
{
    const struct series *printed = best_source(launch, true), *measured = best_source(launch, false);
    double stated = steady_seconds(launch, printed), clocked = steady_seconds(launch, measured);
    if (isnan(clocked))
        return isnan(stated) ? (struct pace){NULL, NAN, false}
                             : (struct pace){printed, stated, printed_is_doubtful(launch, printed)};
    const struct progress *lead = launch_lead(launch);
    bool doubtful = !lead || !lead->counts_steps || steps_are_rounds(launch, lead);
    if (isnan(stated) || source_standing(printed) < source_standing(measured) ||
        stated > CLOCK_DISAGREES * clocked)
        return (struct pace){measured, clocked, doubtful};
    return (struct pace){printed, stated, doubtful && printed_is_doubtful(launch, printed)};
}

/* By what factor a curve has grown since its steps last started again; NaN unless it did so steadily. */
static double latest_growth(const struct curve *curve)
{
    size_t start = curve->count - 1;
    while (start > 0 && curve->samples[start - 1].at->step < curve->samples[start].at->step)
        start--;
    size_t count = curve->count - start, fifth = count / 5;
    const double *values = curve->values + start;
    if (fifth < 2 || trend_of(values, count).agreement < 0.7)
        return NAN;
    return level_of(values + count - fifth, fifth) / level_of(values, fifth);
}

bool batches_grow_longer(const struct launch *launch)
{
    const struct series *loss = launch_main_loss(launch), *time = launch_pace(launch).series;
    if (!loss || !time)
        return false;
    struct curve losses = curve_raw(loss), times = pace_curve(launch, time);
    double slowing = times.count ? latest_growth(&times) : NAN;
    double rise = losses.count ? latest_growth(&losses) : NAN;
    curve_free(&losses);
    curve_free(&times);
    return slowing > 1.5 && rise > sqrt(slowing) && rise < pow(slowing, 3);
}

double launch_stated(const struct launch *launch, enum event_kind kind)
{
    const struct event *event = launch_last_event(launch, kind);
    return event ? event->value : NAN;
}

double launch_planned_epochs(const struct launch *launch)
{
    const struct progress *lead = launch_lead(launch);
    return !lead || isnan(lead->epoch_total) ? launch_stated(launch, EVENT_PLANNED_EPOCHS)
                                             : lead->epoch_total;
}

double launch_steps_per_epoch(const struct launch *launch)
{
    const struct progress *lead = launch_lead(launch);
    if (!lead)
        return NAN;
    /* Fractions of an epoch stand beside a count over the whole run. */
    if (lead->last.epoch != floor(lead->last.epoch) && !lead->steps_restart)
        return NAN;
    /* Until the first epoch ends, a count of steps beside a whole epoch is taken to be that epoch's. */
    bool in_first_epoch = lead->last.epoch == lead->first.epoch &&

                          launch_stated(launch, EVENT_PLANNED_STEPS) != lead->step_total;
    return lead->steps_restart || in_first_epoch ? lead->step_total : NAN;
}

static double steps_left(const struct launch *launch, const struct progress *lead)
{
    double step = (double)lead->last.step, epoch = lead->last.epoch;
    double epochs = launch_planned_epochs(launch), planned = launch_stated(launch, EVENT_PLANNED_STEPS);
    if (lead->steps_restart || launch_steps_per_epoch(launch) > 0) {
        double epochs_left = epochs - epoch - (lead->first.epoch == 0);
        return isnan(epochs_left) ? planned - lead->last.progress
                                  : (fmax(epochs_left, 0) + 1) * lead->step_total - step;
    }
    if (!isnan(lead->step_total))
        return lead->step_total - step;
    if (!isnan(planned))
        return planned - step;
    /* Some scripts call each step an epoch. */
    return epochs > MOST_EPOCHS && !(epoch < step) ? epochs - step : NAN;
}

double launch_steps_left(const struct launch *launch)
{
    const struct progress *lead = launch_lead(launch);
    if (!lead || !lead->counts_steps || lead->last.step == NO_STEP)
        return NAN;
    double left = steps_left(launch, lead);
    return left >= 0 ? left : NAN;
}

double launch_time_left(const struct launch *launch, const struct pace *pace)
{
    return launch_steps_left(launch) * pace->seconds;
}

double launch_batch_size(const struct launch *launch)
{
    const struct series *printed = launch_series_with(launch, ROLE_OTHER, TRAIT_BATCH_SIZE);
    double per_device = NAN;
    for (size_t i = launch->event_count; i-- > 0;) {
        const struct event *event = launch->events[i];
        if (event->kind != EVENT_BATCH_SIZE || !event->label)
            continue;
        if (strcmp(event->label, "global") == 0)
            return event->value;
        per_device = event->value;
    }
    int ranks = launch_world_size(launch);
    if (ranks > 0 && !isnan(per_device))
        return per_device * ranks * fmax(launch_stated(launch, EVENT_ACCUMULATION), 1);
    return printed && !isnan(series_max(printed)) ? series_max(printed) : NAN;
}
