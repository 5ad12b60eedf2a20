/* DeepSpeed's engine and timer. `skipped` is a running total. */
#include "formats/format.h"

static const struct line_pattern lines[] = {
    {.signature =
         {", skipped=", "(?<done>^.*?)(?:\\[Rank " WHOLE "\\] )?step=" WHOLE ", skipped=",
          "[2024-02-20 13:10:44,902] [INFO] [logging.py:96:log_dist] [Rank 0] step=200, skipped=4, lr=[2e-05], mom=[(0.9, 0.95)]"}},
    {.signature =
         {"SamplesPerSec=",
          "(?<done>^.*?(?:epoch=" WHOLE "/micro_step=" WHOLE "/global_step=(?<step>" WHOLE ")|" WHOLE
          "/(?<step>" WHOLE ")),) \\w*SamplesPerSec=",
          "[2024-02-20 13:10:44,910] [INFO] [timer.py:260:stop] epoch=0/micro_step=200/global_step=200, RunningAvgSamplesPerSec=41.2, CurrSamplesPerSec=40.7, MemAllocated=6.1GB, MaxMemAllocated=18.4GB"}},
    {.read = NULL},
};

static const struct known_name names[] = {
    {"skipped", ROLE_OTHER, SMOOTHING_PEAK, TRAIT_SKIPPED_STEPS},
    {"RunningAvgSamplesPerSec", ROLE_THROUGHPUT, SMOOTHING_RUN_MEAN, 0},
    {"SamplesPerSec", ROLE_THROUGHPUT, SMOOTHING_RUN_MEAN, 0},
    {0},
};

const struct format deepspeed_format = {
    .name = "deepspeed",
    .summary = "DeepSpeed's own progress lines",
    .lines = lines,
    .names = names,
};
