/* Curves as aligned rows of text: `cls  4.28 ▁▂▃▅▇ 34.28   rose on 14 of 14 steps`. */
#pragma once

#include "trainvet/report.h"

/* Each row starts with `margin`, which is `margin_width` columns wide. */
void write_curve_rows(FILE *out, const struct report_style *style, const char *margin, size_t margin_width,
                      const struct exhibit *exhibits, size_t count);
