/* Lightning. Its bar's rate is the epoch's mean, and it carries the last evaluation's values. */
#include "formats/format.h"

static const struct line_pattern lines[] = {
    {.signature =
         {"v_num", "(?<done>v_num[=:] ?[^ ,\\]]+)",
          "Epoch 2:  60%|######    | 30/50 [00:09<00:06,  3.10it/s, v_num=1, train_loss=0.388, val_loss=0.471]"}},
    {.signature =
         {", global step ", "^Epoch " WHOLE ", global step " WHOLE ": .*(?:reached|was not in top)",
          "Epoch 3, global step 1200: 'val_loss' reached 0.41204 (best 0.41204), saving model to 'a.ckpt' as top 1"},
     .holds_no_series = true},
    {.read = NULL},
};

static const struct bar_style bars[] = {
    /* Epoch 1/4  ━━━━╺━━━━━ 5/50 0:00:01 • 0:00:02 40.95it/s */
    {.keyword = "\x01 \x05 |||",
     .pattern = BAR " (?<count>" WHOLE ")/(?<total>" WHOLE ") (?<elapsed>" CLOCK ") \\|+ (?:" CLOCK
                    "|[-:]+)(?: (?<rate>" NUMBER ")(?<unit>it/s))?",
     .wraps = true},
    {0},
};

const struct format lightning_format = {
    .name = "lightning",
    .summary = "PyTorch Lightning, with its tqdm or Rich bar",
    .lines = lines,
    .bars = bars,
    .bar_rate_is_mean = true,
};
