/* The gate on a baseline run. */
#pragma once

#include "trainvet/comparison.h"
#include "trainvet/rules.h"

extern const struct rule regression_rule;

/* Sets the judged launch against the baseline of `options`, by the user's thresholds. */
struct contrast baseline_contrast(const struct judge_options *options, const struct diagnosis *diagnosis);
