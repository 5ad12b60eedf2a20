/* PaddleOCR, PaddleClas, PaddleSeg and PaddleNLP. Their costs are means over the log interval. */
#include "formats/format.h"

static const struct line_pattern lines[] = {
    {.signature = {"best metric, ", "best metric, ",
                   "[2023/03/09 11:20:05] ppocr INFO: best metric, acc: 0.81, fps: 812.4, best_epoch: 7"},
     .holds_no_series = true},
    {.signature =
         {"cur metric, ", "cur metric, ",
          "[2023/03/09 11:20:05] ppocr INFO: cur metric, acc: 0.79, norm_edit_dis: 0.91, fps: 812.4"},
     .is_eval = true},
    {.signature =
         {"reader_cost: ", "epoch: \\[" WHOLE "/" WHOLE "\\], (?:global_step|iter): " WHOLE,
          "[2023/03/09 11:02:40] ppocr INFO: epoch: [3/200], global_step: 640, lr: 0.000800, acc: 0.412000, loss: 12.400000, avg_reader_cost: 0.00400 s, avg_batch_cost: 0.28000 s, ips: 228.57 samples/s, eta: 2:40:11"}},
    {.read = NULL},
};

static const struct known_name names[] = {
    {"lr", ROLE_LEARNING_RATE, SMOOTHING_WINDOW, 0},
    {"norm_edit_dis", ROLE_SCORE, SMOOTHING_WINDOW, 0},
    {"batch_cost", ROLE_STEP_TIME, SMOOTHING_WINDOW, 0},
    {"ips", ROLE_THROUGHPUT, SMOOTHING_WINDOW, TRAIT_PER_DEVICE},
    {0},
};

const struct format ppocr_format = {
    .name = "ppocr",
    .summary = "PaddleOCR",
    .lines = lines,
    .names = names,
    .smoothing = SMOOTHING_WINDOW,
};

/* `lr(Cosine): 0.1` names the schedule, and the metric is still `lr`. */
static void name_the_rate(struct draft *draft, const struct regex *regex)
{
    if (regex_group(regex, "lr").start)
        add_captured(draft, regex, "lr", "lr", "");
}

static const struct line_pattern ppcls_lines[] = {
    {.signature = {"][Avg]", "\\[Train\\]\\[Epoch " WHOLE "/" WHOLE "\\]\\[Avg\\]",
                   "[2023/03/09 11:20:05] ppcls INFO: [Train][Epoch 3/120][Avg]top1: 0.31000, loss: 3.20000"},
     .holds_no_series = true},
    {.signature = {"][best metric", "\\]\\[best metric",
                   "[2023/03/09 11:20:40] ppcls INFO: [Eval][Epoch 3][best metric: 0.342]"},
     .holds_no_series = true},
    {.signature =
         {"[Train][Epoch",
          "\\[Train\\]\\[Epoch " WHOLE "/" WHOLE "\\]\\[Iter: ?" WHOLE "/" WHOLE
          "\\](?<done>lr\\(\\w+\\): (?<lr>" NUMBER "))?",
          "[2023/03/09 11:02:40] ppcls INFO: [Train][Epoch 3/120][Iter: 40/2502]lr(Cosine): 0.09900000, top1: 0.30000, loss: 3.25000, batch_cost: 0.22000s, reader_cost: 0.00200, ips: 290.9 samples/s"},
     .read = name_the_rate},
    {.signature = {"[Eval][Epoch", "\\[Eval\\]\\[Epoch " WHOLE "\\]",
                   "[2023/03/09 11:20:39] ppcls INFO: [Eval][Epoch 3][Avg]loss: 2.91000, top1: 0.34200"},
     .is_eval = true},
    {.read = NULL},
};

static const struct known_name ppcls_names[] = {
    {"batch_cost", ROLE_STEP_TIME, SMOOTHING_WINDOW, 0},
    {"reader_cost", ROLE_DATA_TIME, SMOOTHING_WINDOW, 0},
    {"ips", ROLE_THROUGHPUT, SMOOTHING_WINDOW, TRAIT_PER_DEVICE},
    {0},
};

const struct format ppcls_format = {
    .name = "ppcls",
    .summary = "PaddleClas",
    .lines = ppcls_lines,
    .names = ppcls_names,
    .smoothing = SMOOTHING_EPOCH_MEAN,
};

static const struct line_pattern ppseg_lines[] = {
    {.signature =
         {"[TRAIN] epoch", "\\[TRAIN\\] epoch[:=] ?" WHOLE ", iter",
          "2023-03-09 11:02:40 [INFO]\t[TRAIN] epoch: 3, iter: 900/40000, loss: 0.4800, lr: 0.009800, batch_cost: 0.3600, reader_cost: 0.00030, ips: 11.1111 samples/sec | ETA 03:54:36"}},
    {.signature = {"[EVAL] #Images", "\\[EVAL\\] (?<done>#Images[:=] ?" WHOLE ")",
                   "2023-03-09 11:20:05 [INFO]\t[EVAL] #Images: 500 mIoU: 0.5820 Acc: 0.9120 Kappa: 0.8840"},
     .is_eval = true},
    {.signature = {"reader cost: ", "- batch_cost: " NUMBER " - reader cost: ",
                   "125/125 - 21s - batch_cost: 0.1700 - reader cost: 0.0400"},
     .holds_no_series = true},
    {.read = NULL},
};

static const struct known_name ppseg_names[] = {
    {"batch_cost", ROLE_STEP_TIME, SMOOTHING_WINDOW, 0},
    {"reader_cost", ROLE_DATA_TIME, SMOOTHING_WINDOW, 0},
    {"ips", ROLE_THROUGHPUT, SMOOTHING_WINDOW, TRAIT_PER_DEVICE},
    {0},
};

const struct format ppseg_format = {
    .name = "ppseg",
    .summary = "PaddleSeg",
    .lines = ppseg_lines,
    .names = ppseg_names,
    .smoothing = SMOOTHING_WINDOW,
};

static const struct line_pattern ppnlp_lines[] = {
    {.signature =
         {"interval_runtime", "global_step: " WHOLE ", .*interval_runtime",
          "[2023-03-09 11:02:40,118] [    INFO] - loss: 0.73100000, learning_rate: 2.8e-05, global_step: 40, interval_runtime: 2.9, interval_steps_per_second: 3.448, epoch: 0.8"}},
    {.read = NULL},
};

const struct format ppnlp_format = {
    .name = "ppnlp",
    .summary = "the PaddleNLP Trainer",
    .lines = ppnlp_lines,
    .smoothing = SMOOTHING_WINDOW,
};
