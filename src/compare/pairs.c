#include "compare/pairs.h"

#include <math.h>
#include <stdlib.h>

#include "stats/curve.h"

/* Two runs' last evaluations seldom fall on the very same sample, and there may be no others. */
static const double EVAL_SLACK = 0.02;

struct placed {
    const struct launch *launch;
    struct curve curve;
    double *position;
};

/* An epoch mean is read at the epochs' ends only once it has a few, and both runs must be read alike. */
static struct curve curve_beside(const struct series *series, const struct series *other)
{
    bool is_epoch_mean = series->phase == PHASE_TRAIN && series->meaning.smoothing == SMOOTHING_EPOCH_MEAN;
    if (!is_epoch_mean)
        return curve_of(series);
    struct curve theirs = curve_of(other);
    bool is_raw = theirs.count > other->epoch_count + 1;
    curve_free(&theirs);
    return is_raw ? curve_raw(series) : curve_of(series);
}

static bool may_be_cut(const struct launch *launch)
{
    return !launch_first_event(launch, EVENT_FINISH);
}

/* The mean of an evaluation's first batches says little of the whole, so one that the log cuts off is left
 * out. */
static void drop_cut_evaluation(struct placed *placed, const struct placed *other)
{
    struct curve *curve = &placed->curve;
    const struct progress *lead = launch_lead(placed->launch);
    if (curve->series->phase != PHASE_EVAL || curve->count == 0 || !lead || !may_be_cut(placed->launch))
        return;
    const struct sample *last = &curve->samples[curve->count - 1], *whole = last;
    if (curve->count > 1)
        whole = last - 1;
    else if (other->curve.count > 0 && launch_world_size(placed->launch) == launch_world_size(other->launch))
        whole = other->curve.samples;
    curve->count -= last->at->progress >= lead->last.progress && last->points < whole->points;
}

/* Its step is only the last one logged before it, which differs with the batch and the logging interval. */
static bool follows_each_epoch(const struct ruler *ruler, const struct curve *curve)
{
    if (curve->series->phase != PHASE_EVAL || ruler->axis != AXIS_EPOCH || !(ruler->steps_per_epoch > 0))
        return false;
    for (size_t i = 1; i < curve->count; i++)
        if (curve->samples[i - 1].at->progress > 0 &&
            !(curve->samples[i].at->epoch > curve->samples[i - 1].at->epoch))
            return false;
    return true;
}

static void place(struct placed *placed, enum axis axis)
{
    struct ruler ruler = ruler_of(axis, placed->launch);
    placed->position = xcalloc(placed->curve.count + 1, sizeof *placed->position);
    bool at_epoch_ends = follows_each_epoch(&ruler, &placed->curve);
    for (size_t i = 0; i < placed->curve.count; i++) {
        const struct where *at = placed->curve.samples[i].at;
        double position = at_epoch_ends ? at->epoch + (at->progress > 0) : ruler_position(&ruler, at);
        /* A log of evaluations alone has no progress, but may still number them. */
        if (axis == AXIS_NONE)
            position = !isnan(at->epoch) ? at->epoch : at->step != NO_STEP ? (double)at->step : (double)i;
        placed->position[i] = fmax(position, i ? placed->position[i - 1] : 0);
    }
}

static size_t count_within(const struct placed *placed, double from, double to)
{
    size_t count = 0;
    for (size_t i = 0; i < placed->curve.count; i++)
        count += placed->position[i] >= from && placed->position[i] <= to;
    return count;
}

/* How many values the last place would hold if the log went on: as many as the place before, or the other
 * run's. */
static size_t last_ties(const struct placed *placed, const struct placed *other)
{
    size_t count = placed->curve.count;
    if (count == 0)
        return 0;
    double last = placed->position[count - 1];
    size_t own = count_within(placed, last, last), whole = own;
    if (own < count)
        whole = count_within(placed, placed->position[count - 1 - own], placed->position[count - 1 - own]);
    else if (may_be_cut(placed->launch) &&
             launch_world_size(placed->launch) == launch_world_size(other->launch))
        whole = count_within(other, last, last);
    return whole > own ? whole : own;
}

/* Values that share a place, as within a whole epoch, fill the stretch before it. */
static void spread_ties(struct placed *placed, size_t last_ties)
{
    double *position = placed->position, before = position[0] - 1;
    for (size_t start = 0, end = 0, count = placed->curve.count; start < count; start = end) {
        double shared = position[start];
        while (end < count && position[end] == shared)
            end++;
        size_t ties = end == count ? last_ties : end - start;
        for (size_t i = start; i < end && ties > 1; i++)
            position[i] = before + (shared - before) * (double)(i + 1 - start) / (double)ties;
        before = shared;
    }
}

/* `*cursor` moves on to the first value at or past `position`. Beyond its ends a curve is level. */
static double value_at(const struct placed *placed, double position, size_t *cursor)
{
    while (*cursor + 1 < placed->curve.count && placed->position[*cursor] < position)
        ++*cursor;
    size_t i = *cursor;
    const double *values = placed->curve.values;
    if (i == 0 || placed->position[i] <= position)
        return values[i];
    double part = (position - placed->position[i - 1]) / (placed->position[i] - placed->position[i - 1]);
    return values[i - 1] * (1 - part) + values[i] * part;
}

/* A long run's values are means of its points. Those of a spiky loss lie above most points, so both sides get
 * means. */
static double value_beside(const struct placed *placed, const struct placed *sparse, size_t index,
                           size_t *cursor)
{
    double value = value_at(placed, sparse->position[index], cursor);
    const struct curve *curve = &placed->curve;
    if (index == 0 || sparse->curve.samples[index].points <= curve->samples[*cursor].points)
        return value;
    struct bucket merged = {.min = INFINITY, .max = -INFINITY};
    for (size_t i = *cursor + 1; i-- > 0 && placed->position[i] > sparse->position[index - 1];) {
        if (placed->position[i] > sparse->position[index])
            continue;
        merged.count++;
        merged.sum += curve->values[i];
        merged.min = fmin(merged.min, curve->values[i]);
        merged.max = fmax(merged.max, curve->values[i]);
    }
    return merged.count > 1 && curve->series->phase == PHASE_TRAIN ? bucket_level(&merged) : value;
}

static struct pairs pair_placed(const struct placed *base, const struct placed *other)
{
    size_t room = base->curve.count + other->curve.count + 1;
    struct pairs pairs = {xcalloc(room, sizeof(double)), xcalloc(room, sizeof(double)),
                          xcalloc(room, sizeof(double)), xcalloc(room, sizeof(struct where *)), 0};
    if (base->curve.count == 0 || other->curve.count == 0)
        return pairs;
    double from = fmax(base->position[0], other->position[0]);
    double to = fmin(base->position[base->curve.count - 1], other->position[other->curve.count - 1]);
    if (base->curve.series->phase == PHASE_EVAL) {
        from *= 1 - EVAL_SLACK;
        to *= 1 + EVAL_SLACK;
    }
    size_t base_count = count_within(base, from, to), other_count = count_within(other, from, to);
    const struct placed *sparse =
        other_count == 0 || (base_count > 0 && base_count < other_count) ? base : other;
    for (size_t i = 0, in_base = 0, in_other = 0; i < sparse->curve.count; i++) {
        double position = sparse->position[i];
        if (!(position >= from && position <= to))
            continue;
        pairs.base[pairs.count] = value_beside(base, sparse, i, &in_base);
        pairs.other[pairs.count] = value_beside(other, sparse, i, &in_other);
        pairs.position[pairs.count] = position;
        pairs.at[pairs.count++] = other->curve.samples[in_other].at;
    }
    return pairs;
}

struct pairs pair_up(const struct contrast *contrast, const struct series *base, const struct series *other)
{
    struct placed sides[] = {{contrast->base_launch, curve_beside(base, other), NULL},
                             {contrast->launch, curve_beside(other, base), NULL}};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        drop_cut_evaluation(&sides[i], &sides[1 - i]);
        place(&sides[i], contrast->axis);
    }
    size_t ties[] = {last_ties(&sides[0], &sides[1]), last_ties(&sides[1], &sides[0])};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        spread_ties(&sides[i], ties[i]);
    struct pairs pairs = pair_placed(&sides[0], &sides[1]);
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        free(sides[i].position);
        curve_free(&sides[i].curve);
    }
    return pairs;
}

void pairs_free(struct pairs *pairs)
{
    free(pairs->base);
    free(pairs->other);
    free(pairs->position);
    free(pairs->at);
}
