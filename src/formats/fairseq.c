/* fairseq. Losses are in bits, as means over the log interval; `num_updates` is the step. */
#include "formats/format.h"

static const struct line_pattern lines[] = {
    {.signature =
         {"num_updates", "(?<done>^.*?[|[] ?(?:valid|dev|test)\\w* ?[|\\]].*?)(?:epoch|\\{)",
          "2022-09-01 12:30:10 | INFO | valid | epoch 002 | valid on 'valid' subset | loss 6.804 | ppl 111.7 | num_updates 2200"},
     .is_eval = true},
    {.signature =
         {"num_updates",
          "(?<done>^.*?train_inner.*?epoch\"?:? (?<epoch>" WHOLE ")(?::(?: " WHOLE " / " WHOLE
          ")?|, \"update\": " NUMBER "))",
          "2022-09-01 12:10:42 | INFO | train_inner | epoch 002:    300 / 1100 loss=7.412, ppl=170.3, wps=38000, ups=2.3, num_updates=1400, lr=0.000175, gnorm=1.4, loss_scale=16, gb_free=8.2, wall=640"}},
    {.signature =
         {"num_updates", "(?:\\| train \\||\\[train\\]\\[INFO\\] -) epoch " WHOLE " \\|",
          "2022-09-01 12:30:12 | INFO | train | epoch 002 | loss 7.203 | ppl 147.3 | num_updates 2200"},
     .sums_up_epoch = true},
    {.read = NULL},
};

static const struct known_name names[] = {
    {"gnorm", ROLE_GRADIENT_NORM, SMOOTHING_WINDOW, 0},
    {0},
};

const struct format fairseq_format = {
    .name = "fairseq",
    .summary = "fairseq",
    .lines = lines,
    .names = names,
    .smoothing = SMOOTHING_WINDOW,
};
