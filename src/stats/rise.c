#include "stats/rise.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "stats/robust.h"

enum {
    MOST_BLOCKS = 32,
    NARROW_BLOCK = 3,
    WIDE_BLOCK = 9,
    LEAD_IN = 10, /* values before the lowest stretch that also show what is usual */
};

/* A median's standard error, against a mean's. */
static const double median_error = 1.25;

/* From this noise, on a log scale, a few easy batches in a row can pass for a low level. */
static const double wild_noise = 0.35;

struct log_scale log_scale_of(const struct curve *curve)
{
    double least = INFINITY, least_positive = INFINITY;
    for (size_t i = 0; i < curve->count; i++) {
        double value = curve->values[i];
        least = value < least ? value : least;
        least_positive = value > 0 && value < least_positive ? value : least_positive;
    }
    if (least >= 0)
        return (struct log_scale){0, isfinite(least_positive) ? least_positive : 1};
    double range = fmax(opening_level(curve->values, curve->count) - least, -least);
    return (struct log_scale){fmin(range - least, DBL_MAX), DBL_MIN};
}

double log_scaled(struct log_scale scale, double value)
{
    return log(fmin(fmax(value + scale.lift, scale.floor), DBL_MAX));
}

double *curve_logs(const struct curve *curve, struct log_scale scale)
{
    double *logs = xcalloc(curve->count + 1, sizeof *logs);
    for (size_t i = 0; i < curve->count; i++)
        logs[i] = log_scaled(scale, curve->values[i]);
    return logs;
}

double opening_level(const double *values, size_t count)
{
    return level_of(values, count < 10 ? clamp_size(count, 0, 1) : clamp_size(count / 100, 3, 7));
}

/* The lowest stretch of a curve's logarithms, and what the values are like from just before it on. */
struct valley {
    size_t from, start, end;
    double level, noise;
};

static struct valley valley_of(const double *logs, size_t count, size_t held, size_t width)
{
    size_t span = count - held;
    size_t blocks = clamp_size(span / width, 1, MOST_BLOCKS), lowest = 0;
    double levels[MOST_BLOCKS];
    block_levels(logs, span, levels, blocks);
    for (size_t i = 1; i < blocks; i++)
        lowest = levels[i] <= levels[lowest] ? i : lowest;
    struct valley valley = {.start = block_start(span, blocks, lowest),
                            .end = block_start(span, blocks, lowest + 1),
                            .level = levels[lowest]};
    /* The first quarter holds the first descent, which is not noise. */
    valley.from = clamp_size(valley.start > LEAD_IN ? valley.start - LEAD_IN : 0, span / 4, valley.start);
    valley.noise = noise_of(logs + valley.from, count - valley.from);
    size_t wide = clamp_size(WIDE_BLOCK, 1, valley.end);
    if (valley.noise > wild_noise)
        valley.level = fmax(valley.level, level_of(logs + valley.end - wide, wide) - valley.noise);
    return valley;
}

/* Where the rise began if the last `tail` values are surely up, or else `count`. */
static size_t sure_onset(const double *logs, size_t count, const struct valley *valley, size_t tail,
                         struct rise_test test)
{
    const double *last = logs + count - tail;
    double height = level_of(last, tail) - valley->level;
    double error =
        median_error * valley->noise * sqrt(1 / (double)tail + 1 / (double)(valley->end - valley->start));
    if (height < log(test.ratio) || height < test.sureness * error)
        return count;
    size_t latest = clamp_size(tail / 3, 3, tail);
    if (level_of(logs + count - latest, latest) - valley->level < fmin(height / 2, log(test.ratio)))
        return count;

    double line = valley->level + fmin(height / 2, fmax(2 * valley->noise, log(test.ratio) / 2));
    size_t onset = valley->start + 1 + crossing_of(logs + valley->start + 1, count - valley->start - 1, line);
    /* Smoothing and the order of the data make swings that the noise does not show. */
    double usual_high =
        quantile_of(logs + valley->from, onset - valley->from, tail < 3 * test.held ? 0.95 : 0.75);
    return count - onset >= test.held && quantile_of(last, tail, 0.25) > usual_high ? onset : count;
}

static bool is_recovering(const double *logs, size_t count, size_t onset, double height)
{
    size_t half = (count - onset + 1) / 2;
    struct trend trend = trend_of(logs + count - half, half);
    return half >= 4 && trend.agreement < -0.6 && -trend.slope * (double)half > height / 5;
}

static bool find_rise(const struct curve *curve, const double *logs, struct rise_test test, size_t width,
                      struct rise *rise)
{
    size_t count = curve->count;
    struct valley valley = valley_of(logs, count, test.held, width);
    bool is_up = false;
    /* A short tail shows a large rise at once; a long one finds a small rise under noise. */
    for (size_t tail = test.held; tail <= count - valley.end; tail *= 3) {
        size_t onset = sure_onset(logs, count, &valley, tail, test);
        double height = level_of(logs + count - tail, tail) - valley.level;
        if (onset == count || (is_up && exp(height) <= rise->ratio))
            continue;
        is_up = true;
        *rise = (struct rise){.lowest = (valley.start + valley.end - 1) / 2,
                              .onset = onset,
                              .low = level_of(curve->values + valley.start, valley.end - valley.start),
                              .now = level_of(curve->values + count - tail, tail),
                              .ratio = exp(height),
                              .fall = exp(opening_level(logs, count) - valley.level),
                              .early = exp(level_of(logs + onset / 10, onset / 10 + 1) - valley.level),
                              .recovering = is_recovering(logs, count, onset, height)};
    }
    return is_up;
}

bool curve_rise(const struct curve *curve, struct rise_test test, struct rise *rise)
{
    if (curve->count < test.held + 2)
        return false;
    double *logs = curve_logs(curve, log_scale_of(curve));
    /* A narrow valley is the deepest; a wide one is the surest. */
    bool is_up =
        find_rise(curve, logs, test, NARROW_BLOCK, rise) || find_rise(curve, logs, test, WIDE_BLOCK, rise);
    free(logs);
    return is_up;
}

double rise_undoes(const struct rise *rise)
{
    return rise->fall > 1 ? log(rise->ratio) / log(rise->fall) : INFINITY;
}
