/* Megatron-LM. Loss and time are means over the log interval, and a NaN loss is left out of the line. */
#include "formats/format.h"

/* The `nan` in this name is a number to the scanner. */
static void read_nan_count(struct draft *draft, const struct regex *regex)
{
    if (regex_group(regex, "nans").start)
        add_captured(draft, regex, "nans", "number of nan iterations", "");
}

static const struct line_pattern lines[] = {
    {.signature =
         {"elapsed time per iteration",
          "iteration " WHOLE "/ ?" WHOLE " \\|(?:.*(?<done>number of \\x03 iterations: (?<nans>" WHOLE ")))?",
          " iteration      300/   20000 | consumed samples:        76800 | elapsed time per iteration (ms): 912.4 | learning rate: 3.000E-05 | global batch size:   256 | lm loss: 6.412000E+00 | loss scale: 1.0 | grad norm: 1.802 | number of skipped iterations:   0 | number of nan iterations:   0 |"},
     .read = read_nan_count},
    {.signature =
         {"validation loss at ", "(?<done>validation loss at (?:iteration (?<step>" WHOLE "))?[^|]*)\\|",
          " validation loss at iteration 1000 | lm loss value: 4.210000E+00 | lm loss PPL: 6.735654E+01 | "},
     .is_eval = true},
    {.signature = {"time (ms) |", "time \\(ms\\) \\|",
                   "time (ms) | forward-compute: 210.40 | backward-compute: 480.11 | optimizer: 31.02"},
     .holds_no_series = true},
    {.read = NULL},
};

static const struct known_name names[] = {
    {"elapsed time per iteration", ROLE_STEP_TIME, SMOOTHING_WINDOW, 0},
    {"lm loss PPL", ROLE_SCORE, SMOOTHING_INSTANT, TRAIT_LOWER_IS_BETTER},
    {0},
};

const struct format megatron_format = {
    .name = "megatron",
    .summary = "Megatron-LM and its forks",
    .lines = lines,
    .has_global_steps = true,
    .names = names,
    .smoothing = SMOOTHING_WINDOW,
    .loss_traits = TRAIT_NAN_OMITTED,
};
