#include "report/plot/rows.h"

#include <math.h>

enum {
    CLOSEST_LABELS = 2, /* rows apart */
    FURTHEST_LABELS = 4,
};

/* Rows above or below the middle of a row at which its outer dots lie. */
static const double OUTER_DOT = 0.375;

/* A log scale that spans fewer powers of ten needs labels between them. */
static const double FEWEST_DECADES = 2.5;

static double height_of(struct scale scale, double value)
{
    return scale.log ? log10(value) : value;
}

/* With a label every `stride` rows; no rows if that takes more than `most`. */
static struct rows rows_of(struct scale values, double step, int stride, int most)
{
    double row = step / stride;
    double bottom = round(height_of(values, values.low) / row),
           top = round(height_of(values, values.high) / row);
    if (top - bottom >= most || (values.log && step != floor(step)))
        return (struct rows){0};
    double low = (bottom - OUTER_DOT) * row, high = (top + OUTER_DOT) * row;
    struct scale scale =
        values.log ? scale_over(pow(10, low), pow(10, high), true) : (struct scale){low, high, false};
    return (struct rows){(int)(top - bottom) + 1, scale, scale_ticks_every(scale, step)};
}

struct rows fit_rows(struct scale values, int most)
{
    /* The roundest first. The others must earn their place by filling more of the height. */
    static const struct {
        double factor;
        int handicap;
    } steps[] = {{1, 0},   {2, 0},  {5, 0}, {10, 0}, {20, 0}, {50, 0},
                 {2.5, 1}, {25, 1}, {3, 1}, {30, 1}, {4, 1},  {40, 1}};
    double span = height_of(values, values.high) - height_of(values, values.low);
    double power = pow(10, floor(log10(span / most)));
    struct rows best = {most, values, scale_ticks(values, (size_t)most / 2 + 1, false)};
    int best_score = most / 2;
    for (size_t i = 0; i < COUNT_OF(steps) && (!values.log || span >= FEWEST_DECADES); i++) {
        for (int stride = CLOSEST_LABELS; stride <= FURTHEST_LABELS; stride++) {
            struct rows rows = rows_of(values, power * steps[i].factor, stride, most);
            if (rows.count - steps[i].handicap > best_score && rows.ticks.count >= 2) {
                best = rows;
                best_score = rows.count - steps[i].handicap;
            }
        }
    }
    return best;
}
