/* The words around a chart in the terminal, and the pens that they explain. */
#pragma once

#include "report/chart/chart.h"
#include "report/plot/canvas.h"

struct pen line_pen(const struct chart *chart, size_t line, const struct report_style *style);
struct pen mark_pen(const struct mark *mark, const struct report_style *style);
struct pen non_finite_pen(const struct report_style *style);

void write_chart_title(FILE *out, const struct chart *chart, bool log, const struct report_style *style);
/* The legend, then one line for each finding that is marked. */
void write_chart_key(FILE *out, const struct chart *chart, const struct report_style *style);
