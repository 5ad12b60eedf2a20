/* OpenMMLab 2. Losses and times are means over a window; memory is the peak since the last line. */
#include "formats/format.h"

static const struct line_pattern lines[] = {
    {.signature =
         {"(train) [",
          "(?<done>^.*?Epoch\\(train\\) \\[ ?(?<epoch>" WHOLE ")(?:/(?<epochs>" WHOLE
          "))?\\]\\[ ?(?<step>" WHOLE ")/(?<steps>" WHOLE ")\\])",
          "06/02 08:15:30 - mmengine - INFO - Epoch(train)  [2][ 40/920]  lr: 2.5000e-03  eta: 3:12:40  time: 0.3810  data_time: 0.0120  memory: 5210  loss: 1.2034"}},
    {.signature =
         {"Iter(train)", "(?<done>^.*?Iter\\(train\\) \\[ ?(?<step>" WHOLE ")/(?<steps>" WHOLE ")\\])",
          "06/02 08:15:30 - mmengine - INFO - Iter(train) [  400/80000]  lr: 2.5000e-03  time: 0.3810  data_time: 0.0120  loss: 1.2034"}},
    {.signature =
         {"Epoch(",
          "(?<done>^.*?Epoch\\((?:val|test)\\) (?:\\[ ?(?<epoch>" WHOLE ")\\])?\\[ ?" WHOLE "/" WHOLE "\\])",
          "06/02 08:21:02 - mmengine - INFO - Epoch(val) [2][310/310]    coco/bbox_mAP: 0.3120  data_time: 0.0030  time: 0.0510"},
     .is_eval = true},
    {.signature = {"Iter(", "(?<done>^.*?Iter\\((?:val|test)\\) \\[ ?" WHOLE "/" WHOLE "\\])",
                   "06/02 08:21:02 - mmengine - INFO - Iter(val) [310/310]    aAcc: 91.2000  mIoU: 61.3100"},
     .is_eval = true},
    {.signature =
         {"score threshold: ", "prediction score threshold: ",
          "06/02 08:21:02 - mmengine - INFO - prediction score threshold: 0.80, recall: 0.0120, precision: 0.9100, hmean: 0.0237"},
     .holds_no_series = true},
    {.read = NULL},
};

static const struct known_name names[] = {
    {"time", ROLE_STEP_TIME, SMOOTHING_WINDOW, 0},
    {"data_time", ROLE_DATA_TIME, SMOOTHING_WINDOW, 0},
    {"grad_norm", ROLE_GRADIENT_NORM, SMOOTHING_WINDOW, 0},
    {"base_lr", ROLE_OTHER, SMOOTHING_INSTANT, 0},
    {0},
};

const struct format mmengine_format = {
    .name = "mmengine",
    .summary = "OpenMMLab 2",
    .lines = lines,
    .has_global_steps = true,
    .names = names,
    .smoothing = SMOOTHING_WINDOW,
};
