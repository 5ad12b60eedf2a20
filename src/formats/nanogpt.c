/* nanoGPT, its forks and llm.c. Every value is one step's. */
#include "formats/format.h"

static void read_unnamed(struct draft *draft, const struct regex *regex)
{
    add_captured(draft, regex, "ms", "ms", "ms");
    add_captured(draft, regex, "mfu", "MFU", "%");
}

static const struct line_pattern lines[] = {
    {.signature = {", time \x02ms", "iter " WHOLE ": loss " NUMBER ".*, time " NUMBER "ms",
                   "iter 120: loss 2.8410, time 388.10ms, mfu 33.05%"}},
    {.signature =
         {" tok/s",
          "step " WHOLE "/" WHOLE " \\| loss .*\\| (?<done>(?<ms>" NUMBER ") ms \\| (?<mfu>" NUMBER
          ")% \\w+ MFU)",
          "step  140/19560 | loss 6.612000 (-1.10z)| norm 0.7410 (-0.42z)| lr 1.20e-04 | 412.30 ms | 41.2% bf16 MFU | 1271620 tok/s"},
     .read = read_unnamed},
    {.signature = {"step_avg:", "step:" WHOLE "/" WHOLE " .*train_time:",
                   "step:120/1750 train_time:11040ms step_avg:92.00ms"}},
    {.signature = {"\x01 train ", "^" WHOLE " train " NUMBER "$", "140 train 6.612000"}},
    {.signature = {"\x01 val ", "(?<done>^(?<step>" WHOLE ")) val " NUMBER "$", "250 val 6.1204"},
     .is_eval = true},
    {.signature = {"\x01 hella ", "(?<done>^(?<step>" WHOLE ")) hella " NUMBER "$", "250 hella 0.2512"},
     .is_eval = true},
    {.signature = {"s:\x01 trl:", "(?<done>^s:(?<step>" WHOLE ")) trl:",
                   "s:140 trl:6.6120 lr:0.000120 norm:0.74"}},
    {.signature = {"s:\x01 ", "(?<done>^s:(?<step>" WHOLE ")) (?:tel|eval):", "s:250 tel:6.1204"},
     .is_eval = true},
    {.read = NULL},
};

static const struct known_name names[] = {
    {"time", ROLE_STEP_TIME, SMOOTHING_INSTANT, 0},       {"ms", ROLE_STEP_TIME, SMOOTHING_INSTANT, 0},
    {"train", ROLE_LOSS, SMOOTHING_INSTANT, TRAIT_TOTAL}, {"val", ROLE_LOSS, SMOOTHING_INSTANT, TRAIT_TOTAL},
    {"hella", ROLE_SCORE, SMOOTHING_INSTANT, 0},          {"trl", ROLE_LOSS, SMOOTHING_INSTANT, TRAIT_TOTAL},
    {"tel", ROLE_LOSS, SMOOTHING_INSTANT, TRAIT_TOTAL},   {"eval", ROLE_SCORE, SMOOTHING_INSTANT, 0},
    {"step_avg", ROLE_STEP_TIME, SMOOTHING_RUN_MEAN, 0},  {0},
};

const struct format nanogpt_format = {
    .name = "nanogpt",
    .summary = "nanoGPT, its forks and llm.c",
    .lines = lines,
    .has_global_steps = true,
    .names = names,
};
