/* verl. Its losses belong to a policy and need not fall; the reward is what counts. */
#include "formats/format.h"

static const struct line_pattern lines[] = {
    {.signature =
         {"\x01 - ", "^step:" WHOLE " - \\S+/\\S+:",
          "(TaskRunner pid=4021) step:14 - actor/pg_loss:-0.008 - actor/grad_norm:0.412 - critic/score/mean:0.470 - timing_s/step:64.900"}},
    {.read = NULL},
};

static const struct known_name names[] = {
    {"critic/score/mean", ROLE_SCORE, SMOOTHING_INSTANT, TRAIT_REWARD},
    {"perf/throughput", ROLE_THROUGHPUT, SMOOTHING_INSTANT, TRAIT_TOKENS | TRAIT_PER_DEVICE},
    {0},
};

const struct format verl_format = {
    .name = "verl",
    .summary = "verl",
    .lines = lines,
    .names = names,
    .loss_traits = TRAIT_POLICY,
};
