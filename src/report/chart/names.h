/* What a series is called on a chart, and which series count as one metric. */
#pragma once

#include "trainvet/series.h"
#include "trainvet/text.h"

/* The name as printed, with the phase or the origin where the name leaves it open. The caller frees it. */
char *metric_title(const struct series *series);
/* NULL if there is none. */
const char *metric_unit(const struct series *series);
/* "loss and val_loss", "dt (step time, ms)". `twin` may be NULL. */
void add_title(struct text *title, const struct series *series, const struct series *twin);
/* The role that it is shown under: a rank's compute time goes with the step times. */
enum role chart_role(const struct series *series);

/* Orders by role, then name, leaving out any word for the phase. */
int compare_quantities(const struct series *a, const struct series *b);
/* The same, with training before evaluation. 0 for one metric, of any rank or run. */
int compare_metrics(const struct series *a, const struct series *b);
/* Whether they measure one quantity in training and in evaluation, as `loss` and `val_loss` do. */
bool are_twins(const struct series *train, const struct series *eval);
