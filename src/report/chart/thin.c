/* Thins a line to a chart's width. Means would hide a spike, so an extreme that stands out is kept instead.
 */
#include <math.h>
#include <stdlib.h>

#include "report/chart/parts.h"
#include "stats/robust.h"

/* An extreme stands out when it lies this many times further from its mean than the line's extremes do. */
static const double STANDS_OUT = 4;

struct slice {
    uint64_t count, non_finite;
    double x_sum, mean, low, high, high_x;
};

static void add_bucket(struct slice *slice, const struct bucket *bucket, const struct ruler *ruler, double x)
{
    uint64_t before = slice->count - slice->non_finite, finite = bucket->count - bucket->non_finite;
    slice->count += bucket->count;
    slice->non_finite += bucket->non_finite;
    slice->x_sum += x * bucket->count;
    if (finite == 0)
        return;
    double share = (double)finite / (double)(before + finite);
    /* The sum of huge values overflows, but their mean still lies between the extremes. */
    double mean = fmax(bucket->min, fmin(bucket->max, bucket_mean(bucket)));
    slice->mean = slice->mean * (1 - share) + mean * share;
    if (before == 0 || bucket->min < slice->low)
        slice->low = bucket->min;
    if (before == 0 || bucket->max > slice->high) {
        slice->high = bucket->max;
        slice->high_x = axis_value(ruler, &bucket->max_at);
    }
}

static void add_series(struct slice *slices, size_t count, const struct series *series,
                       const struct ruler *ruler, struct scale scale)
{
    for (size_t i = 0; i < series->bucket_count; i++) {
        const struct bucket *bucket = &series->buckets[i];
        double x = axis_value(ruler, &bucket->first_at) / 2 + axis_value(ruler, &bucket->last_at) / 2;
        if (isfinite(x))
            add_bucket(&slices[lround(scale_position(scale, x) * (double)(count - 1))], bucket, ruler, x);
    }
}

/* How far the extremes of a slice usually lie from its mean: the median, or 0 with too few to tell. */
static double usual_reach(const struct slice *slices, size_t count)
{
    double *reaches = xcalloc(count, sizeof *reaches);
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (slices[i].count - slices[i].non_finite > 1)
            reaches[found++] = slices[i].high / 2 - slices[i].low / 2;
    double reach = found >= 3 ? level_of(reaches, found) : 0;
    free(reaches);
    return reach;
}

static struct dot dot_of(const struct slice *slice, double reach)
{
    struct dot dot = {.x = slice->x_sum / (double)slice->count,
                      .value = NAN,
                      .low = slice->low,
                      .high = slice->high,
                      .count = slice->count,
                      .non_finite = slice->non_finite};
    if (slice->non_finite == slice->count)
        return dot;
    dot.value = fmax(slice->low, fmin(slice->high, slice->mean));
    double above = slice->high - dot.value, below = dot.value - slice->low;
    dot.extreme = fmax(above, below) > STANDS_OUT * reach;
    /* Of two points, the one that is a spike is far more often the higher. */
    if (dot.extreme && above >= below / 2) {
        dot.value = slice->high;
        dot.x = isfinite(slice->high_x) ? slice->high_x : dot.x;
    } else if (dot.extreme) {
        dot.value = slice->low;
    }
    return dot;
}

/* Moves what one launch left in the slices to the line. */
static void take_dots(struct line *line, struct slice *slices, size_t count)
{
    double reach = usual_reach(slices, count);
    bool broken = true;
    for (size_t i = 0; i < count; i++) {
        if (slices[i].count == 0)
            continue;
        struct dot dot = dot_of(&slices[i], reach);
        dot.starts = broken;
        broken = isnan(dot.value);
        APPEND(line->dots, line->dot_count, dot);
        slices[i] = (struct slice){0};
    }
}

/* A launch that goes back over steps that are already drawn needs a stroke of its own. */
static bool goes_back(const struct line *line, size_t member)
{
    const struct series *before = line->members[member - 1].series, *next = line->members[member].series;
    struct point last = series_last(before), first = series_first(next);
    return next->launch != before->launch &&
           axis_value(&line->rulers[member], &first.at) < axis_value(&line->rulers[member - 1], &last.at);
}

void thin_line(struct line *line, struct scale x, size_t slices)
{
    struct slice *scratch = xcalloc(slices, sizeof *scratch);
    for (size_t i = 0; i < line->member_count; i++) {
        if (i > 0 && goes_back(line, i))
            take_dots(line, scratch, slices);
        add_series(scratch, slices, line->members[i].series, &line->rulers[i], x);
    }
    take_dots(line, scratch, slices);
    free(scratch);
}

bool next_non_finite(const struct line *line, size_t *index, double *from, double *until)
{
    size_t i = *index;
    while (i < line->dot_count && line->dots[i].non_finite == 0)
        i++;
    if (i == line->dot_count)
        return false;
    *from = *until = line->dots[i].x;
    for (; i < line->dot_count && line->dots[i].non_finite > 0 && line->dots[i].x >= *until; i++)
        *until = line->dots[i].x;
    *index = i;
    return true;
}
