#include "compare/pairs.h"

#include <math.h>
#include <stdlib.h>

#include "stats/curve.h"

/* Two runs' last evaluations seldom fall on the very same sample, and there may be no others. */
static const double EVAL_SLACK = 0.02;

struct placed {
    struct curve curve;
    double *position;
};

/* Its step is only the last one logged before it, which differs with the batch and the logging interval. */
static bool follows_each_epoch(const struct ruler *ruler, const struct curve *curve)
{
    if (curve->series->phase != PHASE_EVAL || ruler->axis != AXIS_EPOCH || !(ruler->steps_per_epoch > 0))
        return false;
    for (size_t i = 1; i < curve->count; i++)
        if (!(curve->samples[i].at->epoch > curve->samples[i - 1].at->epoch))
            return false;
    return true;
}

/* Values that share a place, as within a whole epoch, fill the stretch before it. The last may be cut short.
 */
static void spread_ties(double *position, size_t count)
{
    double before = count > 0 ? position[0] - 1 : 0;
    for (size_t start = 0, end = 0, earlier_ties = 0; start < count; start = end) {
        double shared = position[start];
        while (end < count && position[end] == shared)
            end++;
        size_t ties = end == count && earlier_ties > end - start ? earlier_ties : end - start;
        for (size_t i = start; i < end && ties > 1; i++)
            position[i] = before + (shared - before) * (double)(i + 1 - start) / (double)ties;
        earlier_ties = ties;
        before = shared;
    }
}

static struct placed place(enum axis axis, const struct launch *launch, const struct series *series)
{
    struct ruler ruler = ruler_of(axis, launch);
    struct placed placed = {curve_of(series), NULL};
    placed.position = xcalloc(placed.curve.count + 1, sizeof *placed.position);
    bool at_epoch_ends = follows_each_epoch(&ruler, &placed.curve);
    for (size_t i = 0; i < placed.curve.count; i++) {
        const struct where *at = placed.curve.samples[i].at;
        double position = at_epoch_ends ? at->epoch + 1 : ruler_position(&ruler, at);
        /* A log of evaluations alone has no progress, but may still number them. */
        if (axis == AXIS_NONE)
            position = !isnan(at->epoch) ? at->epoch : at->step != NO_STEP ? (double)at->step : (double)i;
        placed.position[i] = fmax(position, i ? placed.position[i - 1] : 0);
    }
    spread_ties(placed.position, placed.curve.count);
    return placed;
}

static size_t count_within(const struct placed *placed, double from, double to)
{
    size_t count = 0;
    for (size_t i = 0; i < placed->curve.count; i++)
        count += placed->position[i] >= from && placed->position[i] <= to;
    return count;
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
        pairs.base[pairs.count] = value_at(base, position, &in_base);
        pairs.other[pairs.count] = value_at(other, position, &in_other);
        pairs.position[pairs.count] = position;
        pairs.at[pairs.count++] = other->curve.samples[in_other].at;
    }
    return pairs;
}

struct pairs pair_up(const struct contrast *contrast, const struct series *base, const struct series *other)
{
    struct placed base_curve = place(contrast->axis, contrast->base_launch, base);
    struct placed curve = place(contrast->axis, contrast->launch, other);
    struct pairs pairs = pair_placed(&base_curve, &curve);
    free(base_curve.position);
    free(curve.position);
    curve_free(&base_curve.curve);
    curve_free(&curve.curve);
    return pairs;
}

void pairs_free(struct pairs *pairs)
{
    free(pairs->base);
    free(pairs->other);
    free(pairs->position);
    free(pairs->at);
}
