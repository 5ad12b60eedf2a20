/* The recorder of the lane detectors. Values are means of 20 steps; `data` and `batch` are seconds. */
#include "formats/format.h"

static const struct line_pattern lines[] = {
    {.signature =
         {" batch: ", "epoch: " WHOLE " step: " WHOLE " lr: .* data: " NUMBER " batch: " NUMBER,
          "2022-11-04 14:02:11,350 - clrnet.utils.recorder - INFO - epoch: 1  step: 801  lr: 0.000590  loss: 2.1040  stage_0_acc: 96.2000  data: 0.0180  batch: 0.3900  eta: 4:02:19"}},
    {.signature = {"iou thr: ", "(?<done>iou thr: " NUMBER "),",
                   "iou thr: 0.50, tp: 81, fp: 12, fn: 17,precision: 0.871, recall: 0.827, f1: 0.848"},
     .is_eval = true},
    {.read = NULL},
};

static const struct known_name names[] = {
    {"batch", ROLE_STEP_TIME, SMOOTHING_WINDOW, 0},
    {"data", ROLE_DATA_TIME, SMOOTHING_WINDOW, TRAIT_INCLUDES_SYNC},
    {0},
};

const struct format recorder_format = {
    .name = "recorder",
    .summary = "CLRNet, LaneDet and RESA",
    .lines = lines,
    .names = names,
    .smoothing = SMOOTHING_WINDOW,
};
