/* One chart in the terminal. */
#pragma once

#include "report/chart/topic.h"
#include "trainvet/report.h"

/* `rows` is the height of the drawing alone. Without `log_scale`, the values decide. */
void write_figure(FILE *out, const struct topics *topics, const struct topic *topic, int rows, bool log_scale,
                  const struct report_style *style);
