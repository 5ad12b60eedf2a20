/* The Speed rules, and what they share. */
#pragma once

#include "rules/context.h"
#include "stats/device.h"
#include "stats/pace.h"

extern const struct rule cpu_fallback_rule, data_bottleneck_rule, straggler_rule, slowdown_rule,
    slow_iteration_rule, memory_growth_rule, no_steps_rule;

/* Notes what losing `seconds` on every step has cost since `since`, and will cost by the end. */
void note_cost(const struct rule_context *context, struct finding *finding, double seconds,
               const struct where *since);
/* "3.2 h", or "3.2 h (26 GPU-hours)" for a job of several ranks. The caller frees it. */
char *describe_cost(const struct launch *launch, double seconds);

/* Whether the launch is reinforcement learning, whose steps hold rollouts of varying length. */
bool has_rollouts(const struct launch *launch);
