/* Which findings belong on a chart, and where. */
#include <math.h>

#include "report/chart/parts.h"

enum {
    MOST_MARKS = 8
};

/* A crash or a hang is about no metric, and ends them all. */
static bool ends_every_curve(const struct finding *finding)
{
    return finding->metric_count == 0 && finding->exhibit_count == 0 && finding->severity == SEVERITY_ERROR;
}

static void add_mark(struct chart *chart, const struct finding *finding, size_t run)
{
    const struct launch *launch = launch_of(chart, run, finding->launch);
    const struct progress *lead = launch_lead(launch);
    struct ruler ruler = ruler_of(chart->axis, launch);
    double from = finding->where.line ? axis_value(&ruler, &finding->where) : NAN;
    double until = finding->until.line ? axis_value(&ruler, &finding->until) : from;
    /* The file with the traceback may have counted no steps of its own. */
    if (ends_every_curve(finding) && !(from > chart->x.low))
        from = until = lead ? axis_value(&ruler, &lead->last) : NAN;
    if (isfinite(from) && chart->mark_count < MOST_MARKS)
        APPEND(chart->marks, chart->mark_count, ((struct mark){finding, run, from, fmax(from, until)}));
}

void add_marks(struct chart *chart)
{
    size_t done = SIZE_MAX;
    for (size_t i = 0; i < chart->line_count; i++) {
        size_t run = chart->lines[i].run;
        const struct diagnosis *diagnosis = chart->topics->diagnoses[run];
        for (size_t j = 0; j < diagnosis->finding_count && run != done; j++) {
            const struct finding *finding = diagnosis->findings[j];
            if (finding_is_on(finding, chart->topic) || ends_every_curve(finding))
                add_mark(chart, finding, run);
        }
        done = run;
    }
}
