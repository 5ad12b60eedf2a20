#include "report/chart/words.h"

#include <math.h>

/* Then it has no one first or last value. */
static bool merges_ranks(const struct line *line)
{
    for (size_t i = 1; i < line->member_count; i++)
        if (line->members[i].series->launch == line->members[i - 1].series->launch &&
            line->members[i].series->rank != line->members[i - 1].series->rank)
            return true;
    return false;
}

bool chart_needs_legend(const struct chart *chart)
{
    const struct line *line = &chart->lines[0];
    return chart->line_count > 1 || chart->topics->run_count > 1 || merges_ranks(line);
}

static void add_ends(struct text *text, const struct line *line)
{
    const struct series *first = line->members[0].series,
                        *last = line->members[line->member_count - 1].series;
    text_printf(text, "%s", show_value(series_first(first).value).text);
    if (first != last || first->count > 1)
        text_printf(text, " to %s", show_value(last->last).text);
}

char *describe_course(const struct chart *chart)
{
    struct text text = {0};
    if (chart_needs_legend(chart))
        return text_take(&text);
    const struct line *line = &chart->lines[0];
    double first = series_first(line->members[0].series).value;
    double last = line->members[line->member_count - 1].series->last;
    double low = NAN, high = NAN;
    for (size_t i = 0; i < line->member_count; i++) {
        low = fmin(low, series_min(line->members[i].series));
        high = fmax(high, series_max(line->members[i].series));
    }
    add_ends(&text, line);
    if (low < fmin(first, last))
        text_printf(&text, ", lowest %s", show_value(low).text);
    if (high > fmax(first, last))
        text_printf(&text, ", highest %s", show_value(high).text);
    return text_take(&text);
}

char *describe_line(const struct line *line)
{
    struct text text = {0};
    text_printf(&text, "%s", line->label);
    if (!merges_ranks(line)) {
        text_printf(&text, ": ");
        add_ends(&text, line);
    }
    return text_take(&text);
}

char *describe_mark(const struct chart *chart, const struct mark *mark)
{
    if (chart->topics->run_count == 1)
        return xstrdup(mark->finding->message);
    return xsprintf("%s: %s", chart->topics->diagnoses[mark->run]->run->name, mark->finding->message);
}
