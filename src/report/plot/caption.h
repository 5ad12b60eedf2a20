/* The words around a chart in the terminal, and the pens that they explain. */
#pragma once

#include "report/chart/chart.h"
#include "report/plot/canvas.h"

struct pen line_pen(const struct chart *chart, size_t line, const struct report_style *style);
struct pen mark_pen(const struct mark *mark, const struct report_style *style);
struct pen non_finite_pen(const struct report_style *style);

void write_chart_title(FILE *out, const struct chart *chart, bool log, const struct report_style *style);

/* The findings whose message has been written. Starts zeroed; the caller frees the array. */
struct told {
    const struct finding **findings;
    size_t count;
};

/* The legend, then the message of each finding that is marked for the first time. */
void write_chart_key(FILE *out, const struct chart *chart, struct told *told,
                     const struct report_style *style);
/* The warnings and errors that no chart had a place for. */
void write_untold(FILE *out, const struct topics *topics, const struct told *told,
                  const struct report_style *style);
