/* glog and absl. The prefix has no year, and anybody's text follows it. */
#include "formats/format.h"

static const struct line_pattern lines[] = {
    {.signature =
         {"Epoch_", "(?<done>^" WHOLE " \\S+\\] Epoch_Train: (?<step>" WHOLE "))",
          "I0618 22:41:07.204118 8120 train_model.py:292] Epoch_Train: 40 D_loss: 0.58200 G_loss: 1.31000 Cost_time: 0.43100s"}},
    {.signature =
         {"Epoch_Val", "(?<done>^" WHOLE " \\S+\\] Epoch_Val: (?<step>" WHOLE "))",
          "I0618 22:44:31.550301 8120 train_model.py:310] Epoch_Val: 500 D_loss: 0.60100 G_loss: 1.28000 SSIM: 0.74000"},
     .is_eval = true},
    {.signature =
         {"Saving ",
          "(?<done>^.*Saving (?:dict|evaluation summary) for (?:global )?step (?<step>" WHOLE "):)",
          "INFO:tensorflow:Saving dict for global step 1000: accuracy = 0.912, global_step = 1000, loss = 0.312"},
     .is_eval = true},
    {.signature =
         {"Train net output", "Train net output #" WHOLE ": loss = ",
          "I0618 22:41:07.204118 8120 solver.cpp:237]     Train net output #0: loss = 0.41 (* 1 = 0.41 loss)"},
     .holds_no_series = true},
    {.signature = {":\x01] ", "(?<done>^" WHOLE " \\S+\\.\\w+:" WHOLE "\\])",
                   "I0618 22:41:07.204118 8120 train.py:88] step: 40, loss: 2.1840"}},
    {.read = NULL},
};

const struct format glog_format = {
    .name = "glog",
    .summary = "glog and absl lines, as TensorFlow and JAX scripts print them",
    .lines = lines,
    .only_a_prefix = true,
};
