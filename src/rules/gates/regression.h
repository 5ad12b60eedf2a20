/* The gate on a baseline run. */
#pragma once

#include "trainvet/comparison.h"
#include "trainvet/rules.h"

extern const struct rule regression_rule;

/* The rule's thresholds as the user has set them, and what else is known of the run that was judged. */
struct contrast_options regression_options(const struct judge_options *options,
                                           const struct diagnosis *diagnosis);
