#include "report/chart/chart.h"

#include <math.h>
#include <stdlib.h>

#include "report/chart/names.h"
#include "report/chart/parts.h"

/* Whether three quarters of the dots would lie in the lowest twentieth of a linear scale. */
static bool is_flattened(const struct chart *chart)
{
    size_t finite = 0, low = 0, zero = 0;
    for (size_t i = 0; i < chart->line_count; i++) {
        for (size_t j = 0; j < chart->lines[i].dot_count; j++) {
            double value = chart->lines[i].dots[j].value;
            finite += !isnan(value);
            zero += value == 0;
            low += !isnan(value) && scale_position(chart->linear, value) < 0.05;
        }
    }
    return 4 * low >= 3 * finite && 2 * zero < finite;
}

static void fit_values(struct chart *chart)
{
    double low = INFINITY, high = -INFINITY, least_positive = INFINITY;
    for (size_t i = 0; i < chart->line_count; i++) {
        for (size_t j = 0; j < chart->lines[i].dot_count; j++) {
            const struct dot *dot = &chart->lines[i].dots[j];
            chart->has_non_finite |= dot->non_finite > 0;
            if (isnan(dot->value))
                continue;
            low = fmin(low, dot->low);
            high = fmax(high, dot->high);
            double least = dot->low > 0 ? dot->low : dot->value;
            least_positive = least > 0 ? fmin(least_positive, least) : least_positive;
        }
    }
    enum role role = topic_series(chart->topic)->meaning.role;
    /* A speed that wobbles by a few percent should look steady, and one that doubles should look double. */
    bool from_zero = low > 0 && (role == ROLE_STEP_TIME || role == ROLE_DATA_TIME ||
                                 role == ROLE_THROUGHPUT || role == ROLE_MEMORY);
    chart->linear = scale_over(from_zero ? 0 : low, from_zero ? high * 1.05 : high, false);
    chart->log = isfinite(least_positive) ? scale_over(least_positive, high, true) : chart->linear;
    chart->log_clips = chart->log.log && low <= 0;
    chart->prefers_log = chart->log.log && low >= 0 && high > 10 * least_positive && is_flattened(chart);
}

static char *title_of(const struct topic *topic)
{
    const struct series *series = topic_series(topic);
    struct text title = {0};
    char *name = metric_title(series);
    text_printf(&title, "%s", name);
    free(name);
    if (topic->twin.count > 0) {
        name = metric_title(topic->twin.members[0].series);
        text_printf(&title, " and %s", name);
        free(name);
    }
    const char *unit = metric_unit(series);
    if (unit)
        text_printf(&title, " (%s)", unit);
    return text_take(&title);
}

struct chart chart_of(const struct topics *topics, const struct topic *topic, size_t slices)
{
    struct chart chart = {.topics = topics, .topic = topic, .title = title_of(topic)};
    add_lines(&chart);
    set_axis(&chart);
    for (size_t i = 0; i < chart.line_count; i++)
        thin_line(&chart.lines[i], chart.x, slices);
    fit_values(&chart);
    add_marks(&chart);
    return chart;
}

void chart_free(struct chart *chart)
{
    for (size_t i = 0; i < chart->line_count; i++) {
        free(chart->lines[i].label);
        free(chart->lines[i].members);
        free(chart->lines[i].rulers);
        free(chart->lines[i].dots);
    }
    free(chart->lines);
    free(chart->marks);
    free(chart->title);
}
