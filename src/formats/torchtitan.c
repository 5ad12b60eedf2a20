/* torchtitan. The loss is one step's; throughput and memory cover the steps since the last line. */
#include "formats/format.h"

static const struct line_pattern lines[] = {
    {.signature =
         {" tps: ", "step: " WHOLE " loss: " NUMBER " .*tps: ",
          "[rank0]:[titan] 2025-02-11 09:12:40,551 - root - INFO - step: 40  loss:  6.2140  grad_norm:  2.0410  memory: 38.10GiB(48.20%)  tps: 5,870  tflops: 339.90  mfu: 34.37%"}},
    {.read = NULL},
};

static const struct known_name names[] = {
    {"tps", ROLE_THROUGHPUT, SMOOTHING_WINDOW, TRAIT_TOKENS | TRAIT_PER_DEVICE},
    {0},
};

const struct format torchtitan_format = {
    .name = "torchtitan",
    .summary = "torchtitan",
    .lines = lines,
    .names = names,
};
