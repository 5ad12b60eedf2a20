/* The Hugging Face Trainer. Its loss is a mean since the last line, with 0 in place of a NaN. */
#include "formats/format.h"

static const struct line_pattern lines[] = {
    {.signature = {"{'loss': ", "(?<done>^.*?)\\{'loss': .*'epoch': ",
                   "{'loss': 1.4021, 'grad_norm': 0.9132, 'learning_rate': 4.2e-05, 'epoch': 0.48}"}},
    {.signature = {"{'eval_", "(?<done>^.*?)\\{'eval_\\w+': ",
                   "{'eval_loss': '1.388', 'eval_runtime': '4.21', 'epoch': '1'}"},
     .is_eval = true},
    /* After the other lines, which hold `train_runtime` too if tokens are counted. */
    {.signature = {"train_runtime",
                   "train_runtime'?:", "{'train_runtime': 912.4, 'train_loss': 1.102, 'epoch': 3.0}"},
     .holds_no_series = true},
    {.read = NULL},
};

const struct format hf_trainer_format = {
    .name = "hf-trainer",
    .summary = "the Hugging Face Trainer, versions 4 and 5",
    .lines = lines,
    .smoothing = SMOOTHING_WINDOW,
    .loss_traits = TRAIT_NAN_AS_ZERO,
    .leans_on_bar = true,
};

const struct format trainer_state_format = {
    .name = "trainer-state",
    .summary = "the Trainer's trainer_state.json",
    .sample =
        "{\"log_history\": [{\"epoch\": 0.48, \"learning_rate\": 4.2e-05, \"loss\": 1.4021, \"step\": 500}]}",
    .smoothing = SMOOTHING_WINDOW,
    .loss_traits = TRAIT_NAN_AS_ZERO,
};
