/* The parts of the HTML report. Each appends to the page. */
#pragma once

#include "report/chart/chart.h"
#include "trainvet/report.h"

/* verdict.c: the class that colours a run's verdict. */
const char *verdict_class(const struct diagnosis *diagnosis);
/* The verdict under a heading of this level, and the findings with their quoted lines. */
void add_verdict(struct text *page, const struct diagnosis *diagnosis, int level);
void add_highlights(struct text *page, const struct diagnosis *diagnosis);
void add_rank_table(struct text *page, const struct diagnosis *diagnosis);
void add_not_checked(struct text *page, const struct diagnosis *diagnosis);

/* contrast.c: `diagnosis` is that of the run which is set against the base. */
void add_contrast(struct text *page, const struct contrast *contrast, const struct diagnosis *diagnosis,
                  int level);

/* gallery.c: the runs' charts, overlaid and grouped by role, in about `budget` bytes. */
void add_gallery(struct text *page, const struct diagnosis *const *diagnoses, size_t count, size_t budget);

/* svg.c: `id` is unique on the page. */
void add_figure(struct text *page, const struct chart *chart, const char *id);
/* A topic that is one value, as an item of a list. */
void add_value(struct text *page, const struct chart *chart);
