/* BasicSR. Its losses are named `l_...`, and `time (data)` prints both times at once. */
#include "formats/format.h"

static void read_times(struct draft *draft, const struct regex *regex)
{
    add_captured(draft, regex, "time", "time", "");
    add_captured(draft, regex, "data", "data", "");
}

static void read_rate_and_times(struct draft *draft, const struct regex *regex)
{
    add_captured(draft, regex, "lr", "lr", "");
    read_times(draft, regex);
}

static const struct line_pattern lines[] = {
    {.signature =
         {"time (data)",
          "(?<done>^.*\\[epoch: ?(?<epoch>" WHOLE "), iter: ?(?<step>" WHOLE "), lr:\\((?<lr>" NUMBER
          ").*time \\(data\\): (?<time>" NUMBER ") \\((?<data>" NUMBER ")\\))",
          "2024-06-03 21:14:09,310 INFO: [sr_x4..][epoch:  2, iter:   1,400, lr:(2.000e-04,)] [eta: 1 day, 4:10:02, time (data): 0.310 (0.003)] l_pix: 2.8410e-02 "},
     .read = read_rate_and_times},
    /* Forks change the rest of the line. */
    {.signature = {"time (data)", "(?<done>time \\(data\\): (?<time>" NUMBER ") \\((?<data>" NUMBER ")\\))",
                   "[epoch: 2, iter: 1,400] [time (data): 0.310 (0.003)] l_pix: 2.8410e-02"},
     .read = read_times},
    {.read = NULL},
};

static const struct known_name names[] = {
    {"time", ROLE_STEP_TIME, SMOOTHING_WINDOW, 0},
    {"data", ROLE_DATA_TIME, SMOOTHING_WINDOW, 0},
    {0},
};

const struct format basicsr_format = {
    .name = "basicsr",
    .summary = "BasicSR and Real-ESRGAN",
    .lines = lines,
    .names = names,
};
