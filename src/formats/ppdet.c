/* PaddleDetection and PaddleYOLO. Losses are medians over the log interval, and costs are means. */
#include <string.h>

#include "formats/format.h"

/* PaddleYOLO prints `max_mem_reserved: 5120 MB d max_mem_allocated: 4800 MB`. */
static void drop_stray_letter(struct draft *draft, const struct regex *regex)
{
    (void)regex;
    const char *stray = strstr(draft->text, " d max_mem");
    if (stray)
        draft_strike(draft, (struct span){stray + 1, 1});
}

static void read_voc_map(struct draft *draft, const struct regex *regex)
{
    add_captured(draft, regex, "map", "mAP", "%");
}

static const struct line_pattern lines[] = {
    {.signature =
         {"data_cost", "Epoch: \\[" WHOLE "\\] \\[ ?" WHOLE "/" WHOLE "\\] .*batch_cost",
          "[08/14 09:30:12] ppdet.engine INFO: Epoch: [3] [ 200/1450] learning_rate: 0.000800 loss: 2.410000 loss_cls: 1.120000 eta: 8:10:44 batch_cost: 0.3900 data_cost: 0.0030 ips: 82.0513 images/s"},
     .read = drop_stray_letter},
    {.signature = {"Best test ", "Best test \\w+ ap is",
                   "[08/14 10:02:40] ppdet.engine INFO: Best test bbox ap is 0.318."},
     .holds_no_series = true},
    {.signature = {"mAP(\x02, ", "(?<done>^.*mAP\\(" NUMBER ", [^)]*\\) = (?<map>" NUMBER ")%)",
                   "[08/14 10:02:39] ppdet.metrics.metrics INFO: mAP(0.50, 11point) = 68.40%"},
     .is_eval = true,
     .read = read_voc_map},
    {.read = NULL},
};

static const struct known_name names[] = {
    {"batch_cost", ROLE_STEP_TIME, SMOOTHING_WINDOW, 0},
    {"data_cost", ROLE_DATA_TIME, SMOOTHING_WINDOW, 0},
    {"ips", ROLE_THROUGHPUT, SMOOTHING_WINDOW, TRAIT_PER_DEVICE},
    {0},
};

const struct format ppdet_format = {
    .name = "ppdet",
    .summary = "PaddleDetection and PaddleYOLO",
    .lines = lines,
    .names = names,
    .smoothing = SMOOTHING_WINDOW,
};
