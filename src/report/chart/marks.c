/* Which findings belong on a chart, and where. */
#include <math.h>
#include <string.h>

#include "report/chart/parts.h"

/* A crash or a hang is about no metric, and ends them all. */
static bool ends_every_curve(const struct finding *finding)
{
    return finding->metric_count == 0 && finding->exhibit_count == 0 && finding->severity == SEVERITY_ERROR;
}

static bool is_cause_marked(const struct chart *chart, const struct finding *finding, size_t run)
{
    for (size_t i = 0; i < chart->mark_count && finding->because; i++)
        if (chart->marks[i].run == run && strcmp(chart->marks[i].finding->rule, finding->because) == 0)
            return true;
    return false;
}

static bool draws_launch(const struct chart *chart, size_t run, int launch)
{
    FOR_EACH (line, chart->lines, chart->line_count)
        for (size_t i = 0; i < line->member_count; i++)
            if (line->members[i].run == run && line->members[i].series->launch == launch)
                return true;
    return false;
}

static void add_mark(struct chart *chart, const struct finding *finding, size_t run)
{
    const struct launch *launch = &chart->topics->diagnoses[run]->run->launches[finding->launch - 1];
    const struct progress *lead = launch_lead(launch);
    struct ruler ruler = ruler_of(chart->axis, launch);
    double from = finding->where.line ? axis_value(&ruler, &finding->where) : NAN;
    double until = finding->until.line ? axis_value(&ruler, &finding->until) : from;
    /* The file with the traceback may have counted no steps of its own. */
    if (ends_every_curve(finding) && !(from > chart->x.low))
        from = until = lead ? axis_value(&ruler, &lead->last) : NAN;
    if (isfinite(from))
        chart->marks[chart->mark_count++] = (struct mark){finding, run, from, fmax(from, until)};
}

static void mark_run(struct chart *chart, size_t run, enum severity severity)
{
    const struct diagnosis *diagnosis = chart->topics->diagnoses[run];
    for (size_t i = 0; i < diagnosis->finding_count && chart->mark_count < MOST_MARKS; i++) {
        const struct finding *finding = diagnosis->findings[i];
        if (finding->severity == severity &&
            (finding_is_on(finding, chart->topic) || ends_every_curve(finding)) &&
            !is_cause_marked(chart, finding, run) && draws_launch(chart, run, finding->launch))
            add_mark(chart, finding, run);
    }
}

void add_marks(struct chart *chart)
{
    for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--)
        for (size_t run = 0; run < chart->topics->run_count; run++)
            if (chart->topics->looks[run].colour != COLOUR_MUTED)
                mark_run(chart, run, (enum severity)severity);
}
