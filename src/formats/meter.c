/* MetricLogger. Each pair is a median of 20 steps and, in brackets, the epoch's mean. */
#include "formats/format.h"

static const struct line_pattern lines[] = {
    {.signature = {"Averaged stats",
                   "Averaged stats:", "Averaged stats: lr: 0.000100  loss: 0.6400 (0.6710)"},
     .holds_no_series = true},
    {.signature = {"* Acc@1 ", "\\* Acc@1 " NUMBER, "* Acc@1 71.204 Acc@5 90.412 loss 1.204"},
     .is_eval = true},
    {.signature = {"Total time: ", "Total time: ", "Epoch: [6] Total time: 0:04:10 (0.3990 s / it)"},
     .holds_no_series = true},
    {.signature =
         {"] eta: ", "\\[ ?" WHOLE "/" WHOLE "\\] eta: .* data: " NUMBER,
          "Epoch: [6]  [ 140/625]  eta: 0:03:12  lr: 0.000100  loss: 0.6500 (0.6820)  time: 0.3960  data: 0.0040  max mem: 7310"}},
    {.read = NULL},
};

static const struct known_name names[] = {
    {"time", ROLE_STEP_TIME, SMOOTHING_WINDOW, 0},
    {"data", ROLE_DATA_TIME, SMOOTHING_WINDOW, 0},
    {0},
};

const struct format meter_format = {
    .name = "meter",
    .summary = "MetricLogger (DETR, MAE, torchvision)",
    .lines = lines,
    .names = names,
    .smoothing = SMOOTHING_WINDOW,
};
