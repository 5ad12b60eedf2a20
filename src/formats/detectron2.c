/* detectron2. Losses are medians of 20 steps, and `time` is the mean over the whole run. */
#include "formats/format.h"

/* `copypaste: AP,AP50,AP75` */
static bool claims_header(struct header *header)
{
    return header->is_pasted;
}

static const struct line_pattern lines[] = {
    {.signature =
         {" iter: ", "utils\\.events.* iter: " WHOLE " ",
          "[09/12 16:40:03 d2.utils.events]:  eta: 2:41:50  iter: 219  total_loss: 1.84  loss_cls: 0.702  time: 0.3710  last_time: 0.3650  data_time: 0.0140  lr: 0.0043956  max_mem: 3890M"}},
    {.signature =
         {"Inference done", "Inference done " WHOLE "/",
          "[09/12 17:02:11 d2.evaluation.evaluator]: Inference done 80/900. Dataloading: 0.0010 s/iter. Total: 0.0420 s/iter. ETA=0:00:34"},
     .holds_no_series = true},
    {.signature =
         {"Overall training speed", "Overall training speed: ",
          "[09/12 19:22:01 d2.engine.hooks]: Overall training speed: 998 iterations in 0:06:51 (0.4120 s / it)"},
     .holds_no_series = true},
    {.read = NULL},
};

static const struct known_name names[] = {
    {"time", ROLE_STEP_TIME, SMOOTHING_RUN_MEAN, 0},
    {"data_time", ROLE_DATA_TIME, SMOOTHING_WINDOW, 0},
    {0},
};

const struct format detectron2_format = {
    .name = "detectron2",
    .summary = "detectron2",
    .lines = lines,
    .names = names,
    .smoothing = SMOOTHING_WINDOW,
    .claims_header = claims_header,
};
