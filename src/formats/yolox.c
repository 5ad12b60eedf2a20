/* YOLOX. Losses are one step's, to one decimal, and times are means since the last line. */
#include "formats/format.h"

/* `mem` was the GPU's peak until `gpu mem` came, and has been the whole host's RAM since. */
static void read_memory(struct draft *draft, const struct regex *regex)
{
    bool is_host = regex_group(regex, "host").start != NULL;
    struct field *field = add_captured(draft, regex, "mem", "mem", is_host ? "Gb" : "Mb");
    field->meaning.smoothing = is_host ? SMOOTHING_INSTANT : SMOOTHING_PEAK;
    field->meaning.traits = is_host ? TRAIT_HOST : 0;
    draft_strike(draft, regex_group(regex, "pair"));
}

static const struct line_pattern lines[] = {
    {.signature =
         {"iter_time: ",
          "(?<done>^.*?)epoch: " WHOLE "/" WHOLE ", iter: " WHOLE "/" WHOLE ", (?<host>gpu mem: " NUMBER
          "Mb, )?(?<pair>mem: (?<mem>" NUMBER ")[MG]b)",
          "2024-01-18 07:45:12 | INFO     | yolox.core.trainer:270 - epoch: 5/300, iter: 120/924, gpu mem: 6480Mb, mem: 18.2Gb, iter_time: 0.284s, data_time: 0.003s, total_loss: 7.4, lr: 8.200e-03, size: 608, ETA: 21:30:02"},
     .read = read_memory},
    {.signature =
         {"Average forward time", "Average forward time",
          "Average forward time: 2.10 ms, Average NMS time: 0.80 ms, Average inference time: 2.90 ms"},
     .holds_no_series = true},
    {.read = NULL},
};

static const struct known_name names[] = {
    {"iter_time", ROLE_STEP_TIME, SMOOTHING_WINDOW, 0},
    {"data_time", ROLE_DATA_TIME, SMOOTHING_WINDOW, 0},
    {"gpu mem", ROLE_MEMORY, SMOOTHING_PEAK, 0},
    {0},
};

const struct format yolox_format = {
    .name = "yolox",
    .summary = "YOLOX",
    .lines = lines,
    .names = names,
};
