/* Losses and scores, point against point. */
#include <math.h>
#include <stdlib.h>

#include "compare/compare.h"
#include "stats/curve.h"
#include "stats/robust.h"
#include "stats/select.h"

enum {
    MOST_CURVES = 64,
    /* Neighbouring values wander together, so averaging more than this many buys no more certainty. */
    MOST_INDEPENDENT = 9,
};

/* A loss near 0 may double and mean nothing, so it may also move by this part of its whole fall. */
static const double PART_OF_FALL = 0.01;
/* A run that has gone wild must not hide behind its own noise. */
static const double MOST_NOISE_OVER_BASE = 3;

/* Both curves at the places of the sparser one. */
struct pairs {
    double *base, *other, *position;
    const struct where **at;
    size_t count;
};

struct placed {
    struct curve curve;
    double *position;
};

static struct placed place(enum axis axis, const struct launch *launch, const struct series *series)
{
    struct ruler ruler = ruler_of(axis, launch);
    struct placed placed = {curve_of(series), NULL};
    placed.position = xcalloc(placed.curve.count + 1, sizeof *placed.position);
    for (size_t i = 0; i < placed.curve.count; i++) {
        double position = ruler_position(&ruler, placed.curve.samples[i].at);
        placed.position[i] = fmax(position, i ? placed.position[i - 1] : 0);
    }
    /* Values that share a place, as within a whole epoch, are spread out before it. */
    for (size_t start = 0, end = 0; start < placed.curve.count; start = end) {
        while (end < placed.curve.count && placed.position[end] == placed.position[start])
            end++;
        for (size_t i = start; i < end; i++)
            placed.position[i] -= (double)(end - 1 - i) * 1e-9 * fmax(placed.position[end - 1], 1);
    }
    return placed;
}

static size_t count_within(const struct placed *placed, double from, double to)
{
    size_t count = 0;
    for (size_t i = 0; i < placed->curve.count; i++)
        count += placed->position[i] >= from && placed->position[i] <= to;
    return count;
}

/* `*cursor` moves on to the first value at or past `position`, which must lie within the curve. */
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

static struct pairs pair_up(const struct placed *base, const struct placed *other)
{
    size_t room = base->curve.count + other->curve.count + 1;
    struct pairs pairs = {xcalloc(room, sizeof(double)), xcalloc(room, sizeof(double)),
                          xcalloc(room, sizeof(double)), xcalloc(room, sizeof(struct where *)), 0};
    if (base->curve.count == 0 || other->curve.count == 0)
        return pairs;
    double from = fmax(base->position[0], other->position[0]);
    double to = fmin(base->position[base->curve.count - 1], other->position[other->curve.count - 1]);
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

static void pairs_free(struct pairs *pairs)
{
    free(pairs->base);
    free(pairs->other);
    free(pairs->position);
    free(pairs->at);
}

/* The first pair from which the gap stays open to the end. */
static size_t parting_of(const struct pairs *pairs, const struct measure *measure, size_t window,
                         double least)
{
    double gap = measure->value - measure->base;
    double bar = fmin(fmax(least, 2 * measure->noise), fabs(gap) / 2);
    size_t start = pairs->count - window, stride = clamp_size(window / 8, 1, window);
    for (; start >= stride; start -= stride) {
        double earlier =
            level_of(pairs->other + start - stride, window) - level_of(pairs->base + start - stride, window);
        if ((gap > 0 ? earlier : -earlier) <= bar)
            return start + (window - 1) / 2;
    }
    return 0;
}

/* Returns the change that is tolerated. */
static double measure_ends(struct measure *measure, const struct pairs *pairs, size_t window,
                           double tolerance)
{
    size_t start = pairs->count - window, late = pairs->count >= 8 ? pairs->count / 2 : 0;
    double base_noise = noise_of(pairs->base + late, pairs->count - late);
    double noise =
        fmin(noise_of(pairs->other + late, pairs->count - late), MOST_NOISE_OVER_BASE * base_noise);
    measure->base = level_of(pairs->base + start, window);
    measure->value = level_of(pairs->other + start, window);
    measure->noise = hypot(base_noise, noise) / sqrt((double)clamp_size(window, 1, MOST_INDEPENDENT));
    measure->at = *pairs->at[pairs->count - 1];
    double fall = measure->kind == MEASURE_LOSS ? level_of(pairs->base, window) - measure->base : 0;
    return fmax(fmax(tolerance * fabs(measure->base), fmin(PART_OF_FALL, tolerance) * fall),
                1.5 * measure->base_series->resolution);
}

/* A curve has only finite values, so a series that ends in NaN is looked at apart. */
static bool ends_non_finite(const struct series *series)
{
    return !isfinite(series->last) && series->non_finite >= (series->count > 2 ? 2 : 1);
}

static void add_curve(struct contrast *contrast, const struct series *base, const struct series *series,
                      const struct tolerances *tolerances, double *earliest_parting)
{
    bool is_loss = base->meaning.role == ROLE_LOSS;
    struct measure measure = {is_loss ? MEASURE_LOSS : MEASURE_SCORE, .base_series = base, .series = series};
    struct placed base_curve = place(contrast->axis, contrast->base_launch, base);
    struct placed curve = place(contrast->axis, contrast->launch, series);
    struct pairs pairs = pair_up(&base_curve, &curve);
    size_t window = clamp_size(pairs.count / 10, pairs.count >= 12 ? 3 : 1, pairs.count);
    bool broke = ends_non_finite(series) && !ends_non_finite(base);
    double allowance = 0, parting = INFINITY;
    if (pairs.count > 0)
        allowance = measure_ends(&measure, &pairs, window, is_loss ? tolerances->loss : tolerances->score);
    if (broke) {
        measure.base = curve_end_level(&base_curve.curve);
        measure.value = series->last;
        measure.at = series_last(series).at;
    }
    judge_measure(&measure, allowance);
    if (!broke && (base->meaning.traits & (TRAIT_ADVERSARIAL | TRAIT_POLICY)))
        measure.outcome = OUTCOME_UNJUDGED;

    const struct where *parted_at = &series->first_non_finite.at;
    if (broke) {
        parting = axis_position(contrast->axis, contrast->launch, parted_at);
    } else if (pairs.count > 1 && (measure.outcome == OUTCOME_WORSE || measure.outcome == OUTCOME_BETTER)) {
        size_t index = parting_of(&pairs, &measure, window, allowance);
        parting = pairs.position[index];
        parted_at = pairs.at[index];
    }
    if (pairs.count > 0 || broke) {
        bool says_eval = span_has(span_of(base->name), "val") || span_has(span_of(base->name), "test");
        measure.name = xsprintf("%s%s", base->phase == PHASE_EVAL && !says_eval ? "eval " : "", base->name);
        contrast->measures[contrast->measure_count++] = measure;
    }
    if (parting < *earliest_parting) {
        *earliest_parting = parting;
        contrast->parted = &contrast->measures[contrast->measure_count - 1];
        contrast->parted_at = *parted_at;
    }
    pairs_free(&pairs);
    free(base_curve.position);
    free(curve.position);
    curve_free(&base_curve.curve);
    curve_free(&curve.curve);
}

/* The headline series, and its fellows, unless it is a total and they are its parts. */
static bool goes_with(const struct series *series, const struct series *headline)
{
    return series != headline && series_is_measure(series, headline->meaning.role) &&
           series->phase == headline->phase && series->rank == headline->rank &&
           !(headline->meaning.traits & TRAIT_TOTAL);
}

void compare_curves(struct contrast *contrast, const struct tolerances *tolerances)
{
    const struct launch *launch = contrast->base_launch;
    const struct series *headlines[] = {
        launch_main_loss(launch), launch_series_of(launch, ROLE_LOSS, PHASE_EVAL), launch_main_score(launch)};
    /* `parted` points into the measures, so they must not move. */
    contrast->measures =
        xcalloc(COUNT_OF(headlines) * MOST_CURVES + RESOURCE_MEASURES, sizeof(struct measure));
    double earliest_parting = INFINITY;
    for (size_t kind = 0; kind < COUNT_OF(headlines); kind++) {
        size_t tried = 0;
        for (size_t i = 0; headlines[kind] && i <= launch->series_count && tried < MOST_CURVES; i++) {
            const struct series *base = i == 0 ? headlines[kind] : launch->series[i - 1];
            if (i > 0 && !goes_with(base, headlines[kind]))
                continue;
            tried++;
            const struct series *series = counterpart(contrast->launch, base);
            if (series)
                add_curve(contrast, base, series, tolerances, &earliest_parting);
        }
    }
}
