#include "report/chart/scale.h"

#include <math.h>
#include <stdio.h>

/* Sums and differences of values within these cannot overflow or vanish. */
static const double LARGEST = 1e300, SMALLEST = 1e-290;

struct scale scale_over(double low, double high, bool log)
{
    if (!(low <= high))
        return (struct scale){0, 1, false};
    double least = log ? SMALLEST : -LARGEST;
    low = fmin(fmax(low, least), LARGEST);
    high = fmin(fmax(high, least), LARGEST);
    double size = fmax(fabs(low), fabs(high));
    if (size < SMALLEST)
        return (struct scale){0, 1, false};
    if (high - low < size * 1e-9)
        return (struct scale){low - size / 2, high + size / 2, log};
    return (struct scale){low, high, log};
}

double scale_position(struct scale scale, double value)
{
    if (!(value > scale.low))
        return 0;
    if (value >= scale.high)
        return 1;
    if (scale.log)
        return (log(value) - log(scale.low)) / (log(scale.high) - log(scale.low));
    return (value - scale.low) / (scale.high - scale.low);
}

/* Very large and very small values are shortened where that is exact enough: 250k, 1.5M, 2e-5. */
static struct shown tick_label(double value, double step, double largest)
{
    struct shown label;
    double exponent = floor(log10(fabs(value)) + 1e-9);
    if (value == 0)
        snprintf(label.text, sizeof label.text, "0");
    else if (largest >= 1e6 && largest < 1e9 && step >= 1e4)
        snprintf(label.text, sizeof label.text, "%.12gM", value / 1e6);
    else if (largest >= 1e4 && largest < 1e9 && step >= 500)
        snprintf(label.text, sizeof label.text, "%.12gk", value / 1e3);
    else if (largest >= 1e9 || largest < 1e-3)
        snprintf(label.text, sizeof label.text, "%.12ge%.0f", value / pow(10, exponent), exponent);
    else
        snprintf(label.text, sizeof label.text, "%.12g", value);
    return label;
}

static void add_tick(struct ticks *ticks, double value, double step, double largest)
{
    if (ticks->count < MOST_TICKS)
        ticks->items[ticks->count++] = (struct tick){value, tick_label(value, step, largest)};
}

static struct ticks multiples_of(double step, struct scale scale)
{
    struct ticks ticks = {0};
    double first = ceil(scale.low / step - 1e-6), last = floor(scale.high / step + 1e-6);
    for (int i = 0; i < MOST_TICKS && first + i <= last; i++)
        add_tick(&ticks, (first + i) * step, step, fmax(fabs(first), fabs(last)) * step);
    return ticks;
}

/* The finest of 1, 2 and 5 times a power of ten that fits, but never so coarse as to leave one tick. */
static struct ticks linear_ticks(struct scale scale, size_t most, bool whole)
{
    static const double factors[] = {1, 2, 5, 10, 20, 50, 100};
    double power = pow(10, floor(log10((scale.high - scale.low) / MOST_TICKS)));
    if (whole)
        power = fmax(power, 1);
    struct ticks ticks = multiples_of(power, scale);
    for (size_t i = 1; i < COUNT_OF(factors) && ticks.count > most; i++) {
        struct ticks coarser = multiples_of(power * factors[i], scale);
        if (coarser.count < 2)
            break;
        ticks = coarser;
    }
    return ticks;
}

/* Every `stride`th power of ten, times each of `factors`, which ends with 0. */
static struct ticks powers_of_ten(struct scale scale, int stride, const double *factors)
{
    struct ticks ticks = {0};
    int first = (int)floor(log10(scale.low) / stride) * stride, last = (int)ceil(log10(scale.high));
    for (int exponent = first; exponent <= last; exponent += stride) {
        for (const double *factor = factors; *factor > 0; factor++) {
            double value = *factor * pow(10, exponent);
            if (value >= scale.low * (1 - 1e-9) && value <= scale.high * (1 + 1e-9))
                add_tick(&ticks, value, value, value >= 1e4 && scale.high >= 1e9 ? scale.high : value);
        }
    }
    return ticks;
}

static struct ticks log_ticks(struct scale scale, size_t most)
{
    static const double fine[] = {1, 2, 5, 0}, medium[] = {1, 3, 0}, coarse[] = {1, 0};
    struct ticks ticks = powers_of_ten(scale, 1, fine);
    if (ticks.count < 3)
        return linear_ticks(scale, most, false);
    if (ticks.count > most)
        ticks = powers_of_ten(scale, 1, medium);
    for (int stride = 1; ticks.count > most; stride++) {
        struct ticks coarser = powers_of_ten(scale, stride, coarse);
        if (coarser.count < 2)
            break;
        ticks = coarser;
    }
    return ticks;
}

struct ticks scale_ticks_every(struct scale scale, double step)
{
    static const double plain[] = {1, 0};
    return scale.log ? powers_of_ten(scale, (int)step, plain) : multiples_of(step, scale);
}

struct ticks scale_ticks(struct scale scale, size_t most, bool whole)
{
    most = most < MOST_TICKS ? most : MOST_TICKS - 1;
    return scale.log ? log_ticks(scale, most) : linear_ticks(scale, most, whole);
}
