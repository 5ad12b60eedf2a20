/* Whether a curve ends well above its lowest level. It works on logarithms, so scale does not matter. */
#pragma once

#include "stats/curve.h"

/*
 * The logarithm of a curve's values. A curve that goes below zero has no ratios, so it is first lifted by
 * its own range; zeros count as the least value that could have been printed.
 */
struct log_scale {
    double lift, floor;
};
struct log_scale log_scale_of(const struct curve *curve);
double log_scaled(struct log_scale scale, double value);
/* The caller frees the result. */
double *curve_logs(const struct curve *curve, struct log_scale scale);

struct rise_test {
    double ratio;    /* the least that counts */
    double sureness; /* in standard errors */
    size_t held;     /* the fewest values that must be up */
};

struct rise {
    size_t lowest;   /* the middle of the lowest stretch */
    size_t onset;    /* the first value that is up */
    double low, now; /* the levels there and at the end, as printed */
    double ratio;    /* of now to low */
    double fall;     /* the ratio of the starting level to low */
    double early;    /* the same for the level a tenth of the way to the onset, past the first plunge */
    bool recovering; /* it is on its way back down */
};

bool curve_rise(const struct curve *curve, struct rise_test test, struct rise *rise);
/* How much of the fall the rise has undone, on a log scale: 1 is all of it. */
double rise_undoes(const struct rise *rise);

/* The level of a few values at the start: few, because a loss falls fastest there. */
double opening_level(const double *values, size_t count);
