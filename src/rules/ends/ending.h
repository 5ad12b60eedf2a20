/* How a launch ended, worked out once for all the rules. */
#pragma once

#include "trainvet/rules.h"

struct ending *ending_of(const struct launch *launch, const struct judge_options *options,
                         const struct live_state *live);
void ending_free(struct ending *ending);
enum run_status ending_status(const struct ending *ending);
/* Fills the diagnosis's table of how each rank ended. */
void ending_describe_ranks(const struct ending *ending, struct diagnosis *diagnosis);

/* It stands among the Speed rules, but reads the ending. */
extern const struct rule hang_rule;
