/* A whole series in a few characters. */
#include <math.h>
#include <stdlib.h>

#include "report/terminal.h"

enum {
    LEVELS = 8,
    SPIKE_FACTOR = 3, /* a point this many times its cell's mean is drawn in place of the mean */
};

struct cell_sum {
    double sum, max;
    uint64_t finite, non_finite;
};

/* Buckets differ in width, so each goes to the cells that its points cover. */
static void spread(const struct series *series, struct cell_sum *cells, size_t count)
{
    double done = 0;
    double cells_per_point = (double)count / (double)series->count;
    for (size_t i = 0; i < series->bucket_count; i++) {
        const struct bucket *bucket = &series->buckets[i];
        size_t first = (size_t)((done + 0.5) * cells_per_point);
        done += bucket->count;
        size_t last = (size_t)((done - 0.5) * cells_per_point);
        for (size_t cell = first; cell <= last && cell < count; cell++) {
            cells[cell].sum += bucket->sum;
            cells[cell].max = fmax(cells[cell].max, bucket->max);
            cells[cell].finite += bucket->count - bucket->non_finite;
            cells[cell].non_finite += bucket->non_finite;
        }
    }
}

/* NaN for a cell that is mostly not finite. */
static double height(const struct cell_sum *cells, size_t index)
{
    const struct cell_sum *cell = &cells[index];
    if (cell->non_finite >= cell->finite)
        return NAN;
    double mean = cell->sum / (double)cell->finite;
    bool is_spike = index > 0 && mean > 0 && cell->max > SPIKE_FACTOR * fmax(mean, cells[index - 1].max);
    return is_spike ? cell->max : mean;
}

char *sparkline(const struct series *series, size_t cells, bool unicode)
{
    static const char *const blocks[LEVELS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const marks[LEVELS] = {"_", "_", ".", "-", "=", "+", "*", "#"};
    size_t count = series->count < cells ? (size_t)series->count : cells;
    struct cell_sum *sums = xcalloc(count, sizeof *sums);
    spread(series, sums, count);
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        low = fmin(low, height(sums, i));
        high = fmax(high, height(sums, i));
    }
    /* Means of equal values differ in their last bits, which is no shape. */
    bool is_flat = !(high - low > 1e-9 * fabs(high));
    struct text line = {0};
    for (size_t i = 0; i < count; i++) {
        double share = is_flat ? 0 : (height(sums, i) - low) / (high - low);
        size_t level = share >= 0 && share <= 1 ? (size_t)lround(share * (LEVELS - 1)) : 0;
        text_printf(&line, "%s", isfinite(height(sums, i)) ? (unicode ? blocks : marks)[level] : "!");
    }
    free(sums);
    return text_take(&line);
}
