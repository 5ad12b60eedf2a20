/* The settings in which two launches differ. */
#include <math.h>
#include <string.h>

#include "compare/compare.h"
#include "stats/device.h"
#include "stats/pace.h"
#include "stats/select.h"

static char *describe_amp(double precision)
{
    return xstrdup(precision == PRECISION_FP32 ? "off" : precision == PRECISION_BF16 ? "bf16" : "on");
}

static char *describe_device(double use)
{
    return xstrdup(use == USE_GPU ? "GPU" : "CPU");
}

static char *describe_number(double value)
{
    return xstrdup(show_value(value).text);
}

static double amp(const struct launch *launch)
{
    return launch_stated(launch, EVENT_AMP);
}

static double device(const struct launch *launch)
{
    struct device_verdict verdict = device_verdict(launch);
    if (verdict.use == USE_GPU)
        return USE_GPU;
    return verdict.use >= USE_CPU && !verdict.library_unproven ? (double)USE_CPU : NAN;
}

static double world_size(const struct launch *launch)
{
    return launch_world_size(launch) > 0 ? (double)launch_world_size(launch) : NAN;
}

static double batch(const struct launch *launch)
{
    return launch_stated(launch, EVENT_BATCH_SIZE);
}

static double accumulation(const struct launch *launch)
{
    return launch_stated(launch, EVENT_ACCUMULATION);
}

static double configured_rate(const struct launch *launch)
{
    return launch_stated(launch, EVENT_LEARNING_RATE);
}

static void add(struct contrast *contrast, const char *name, double base, double value,
                char *(*describe)(double))
{
    if (base == value || (isnan(base) && isnan(value)))
        return;
    struct difference difference = {name, isnan(base) ? xstrdup("not stated") : describe(base),
                                    isnan(value) ? xstrdup("not stated") : describe(value),
                                    !isnan(base) && !isnan(value)};
    APPEND(contrast->differences, contrast->difference_count, difference);
}

static void add_setting(struct contrast *contrast, const char *name, double (*read)(const struct launch *),
                        char *(*describe)(double))
{
    add(contrast, name, read(contrast->base_launch), read(contrast->launch), describe);
}

/* The printed rates stand in for the configured ones. Logging at other steps moves a peak a little. */
static void add_peak_rate(struct contrast *contrast)
{
    const struct series *base = launch_series_of(contrast->base_launch, ROLE_LEARNING_RATE, PHASE_TRAIN);
    const struct series *other = base ? counterpart(contrast->launch, base) : NULL;
    if (!other)
        return;
    double base_peak = peak_until(contrast, contrast->base_launch, base);
    double peak = peak_until(contrast, contrast->launch, other);
    if (peak > 1.2 * base_peak || base_peak > 1.2 * peak)
        add(contrast, "learning rate", base_peak, peak, describe_number);
}

bool amp_is_stated(const struct contrast *contrast)
{
    return !isnan(amp(contrast->base_launch)) || !isnan(amp(contrast->launch));
}

void compare_settings(struct contrast *contrast, const struct contrast_options *options)
{
    const struct launch *base = contrast->base_launch, *other = contrast->launch;
    bool batches_known = launch_batch_size(base) > 0 && launch_batch_size(other) > 0;
    add(contrast, "AMP", amp(base), options->amp && !(amp(other) > 0) ? PRECISION_FP16 : amp(other),
        describe_amp);
    add_setting(contrast, "device", device, describe_device);
    add_setting(contrast, "world size", world_size, describe_number);
    add_setting(contrast, batches_known ? "global batch" : "batch", batches_known ? launch_batch_size : batch,
                describe_number);
    add_setting(contrast, "accumulation", accumulation, describe_number);
    if (launch_steps_per_epoch(base) > 0 && launch_steps_per_epoch(other) > 0)
        add_setting(contrast, "steps per epoch", launch_steps_per_epoch, describe_number);
    if (configured_rate(base) > 0 && configured_rate(other) > 0)
        add_setting(contrast, "learning rate", configured_rate, describe_number);
    if (!difference_named(contrast, "learning rate"))
        add_peak_rate(contrast);
}

const struct difference *difference_named(const struct contrast *contrast, const char *name)
{
    for (size_t i = 0; i < contrast->difference_count; i++)
        if (strcmp(contrast->differences[i].name, name) == 0)
            return &contrast->differences[i];
    return NULL;
}
