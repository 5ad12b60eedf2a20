/* OpenMMLab 1. Values are means over the log interval; memory is the peak since the start. */
#include "formats/format.h"

static const struct line_pattern lines[] = {
    {.signature =
         {"Epoch [", "Epoch \\[" WHOLE "\\]\\[" WHOLE "/" WHOLE "\\] lr",
          "2022-06-02 08:15:30,412 - mmdet - INFO - Epoch [2][100/920]\tlr: 2.500e-03, eta: 3:12:40, time: 0.381, data_time: 0.012, memory: 5210, loss: 1.2034"}},
    {.signature =
         {"Iter [", "Iter \\[" WHOLE "/" WHOLE "\\] lr",
          "2022-06-02 08:15:30,412 - mmseg - INFO - Iter [400/80000]\tlr: 2.500e-03, time: 0.381, data_time: 0.012, decode.loss_ce: 0.4410, loss: 0.6120"}},
    {.signature =
         {"(val) [",
          "(?<done>^.*?(?:Epoch\\(val\\) \\[(?<epoch>" WHOLE ")\\]|Iter\\(val\\) )\\[" WHOLE "\\])",
          "2022-06-02 08:21:02,007 - mmdet - INFO - Epoch(val) [2][310]\tbbox_mAP: 0.3120, bbox_mAP_50: 0.4930"},
     .is_eval = true},
    {.read = NULL},
};

static const struct bar_style bars[] = {
    /* [>>>   ] 120/5000, 24.1 task/s, elapsed: 5s, ETA:   202s */
    {.keyword = "task/s",
     .pattern = BAR " (?<count>" WHOLE ")/(?<total>" WHOLE "), " NUMBER " task/s, elapsed: " NUMBER
                    "s, ETA: " NUMBER "s",
     .is_eval = true},
    {0},
};

static const struct known_name names[] = {
    {"time", ROLE_STEP_TIME, SMOOTHING_WINDOW, 0},
    {"data_time", ROLE_DATA_TIME, SMOOTHING_WINDOW, 0},
    {"grad_norm", ROLE_GRADIENT_NORM, SMOOTHING_WINDOW, 0},
    {"memory", ROLE_MEMORY, SMOOTHING_PEAK, 0},
    {0},
};

const struct format mmcv_format = {
    .name = "mmcv",
    .summary = "OpenMMLab 1 text logs",
    .lines = lines,
    .has_global_steps = true,
    .bars = bars,
    .names = names,
    .smoothing = SMOOTHING_WINDOW,
};

const struct format mm_json_format = {
    .name = "mm-json",
    .summary = "OpenMMLab .log.json",
    .sample =
        "{\"mode\": \"train\", \"epoch\": 2, \"iter\": 100, \"lr\": 0.0025, \"loss\": 1.20341, \"time\": 0.38102}",
    .names = names,
    .smoothing = SMOOTHING_WINDOW,
};
