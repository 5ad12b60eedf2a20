/* Keras. Values are means over the epoch so far, and so is the time of a step. */
#include "formats/format.h"

static const struct line_pattern lines[] = {
    /* A callback's message may run on from the bar, and old versions count its epoch from 0. */
    {.signature = {": val_", "(?<done>Epoch " WHOLE ": val_\\w+ (?:improved|did not improve).*)",
                   "8/9 [=======>..] - ETA: 1s - loss: 0.4120 Epoch 00002: val_loss did not improve"}},
    {.read = NULL},
};

static const struct bar_style bars[] = {
    /* 390/390 [=====>....] - 8s 21ms/step, 390/390 ━━━━━ 8s 21ms/step and 390/390 - 8s - 21ms/step */
    {.keyword = "\x01/",
     .pattern = "^(?<count>" WHOLE ")/(?:(?<total>" WHOLE ")|Unknown)(?: " BAR
                ")?(?: -)? (?:ETA: )?(?:" NUMBER "s|" CLOCK ")(?:(?: -)? (?<rate>" NUMBER
                ")(?<unit>[mu]?s/step)|(?: -)? " NUMBER "[mu]?s/sample)?(?= |$)",
     .rate_is_mean = true},
    {0},
};

const struct format keras_format = {
    .name = "keras",
    .summary = "Keras 2 and 3",
    .sample =
        "390/390 [==============================] - 8s 21ms/step - loss: 0.4120 - accuracy: 0.8530 - val_loss: 0.3880",
    .lines = lines,
    .bars = bars,
    .evaluates_on_bar = true,
    .smoothing = SMOOTHING_EPOCH_MEAN,
};
