/* One bracketed line for each batch. Every value is that batch's own. */
#include "formats/format.h"

static const struct line_pattern lines[] = {
    {.signature =
         {", Batch ", "\\[Epoch " WHOLE "/" WHOLE ", Batch " WHOLE "/" WHOLE "\\] \\[",
          "[Epoch 4/300, Batch 18/640] [Losses: x 0.21, y 0.19, conf 0.42, total 0.82, recall: 0.61]"}},
    {.signature = {"] [Batch ", "\\[Epoch " WHOLE "/" WHOLE "\\] \\[Batch " WHOLE "/" WHOLE "\\] \\[",
                   "[Epoch 4/200] [Batch 18/640] [D loss: 0.61] [G loss: 0.83]"}},
    {.read = NULL},
};

static const struct known_name names[] = {
    {"total", ROLE_LOSS, SMOOTHING_INSTANT, TRAIT_TOTAL},
    {0},
};

const struct format yolo_batch_format = {
    .name = "yolo-batch",
    .summary = "YOLOv3 ports and GAN scripts that print a bracketed line for each batch",
    .lines = lines,
    .names = names,
};
