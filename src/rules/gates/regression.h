/* The gate on a baseline run. */
#pragma once

#include "trainvet/comparison.h"
#include "trainvet/rules.h"

extern const struct rule regression_rule;

/* The rule's thresholds as the user has set them. */
struct tolerances regression_tolerances(const struct judge_options *options);
