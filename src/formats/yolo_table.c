/* The column tables of YOLOv5, YOLOv7 and Ultralytics. A row is drawn on a bar, and its losses are epoch
 * means. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "formats/format.h"

/* A terminal of 80 columns cuts the last name short, or off. */
static void restore_last_name(struct header *header)
{
    enum {
        MAP_COLUMN = 5
    };
    if (header->count <= MAP_COLUMN || header->count > MAP_COLUMN + 2 ||
        strcmp(header->names[MAP_COLUMN], "mAP50") != 0)
        return;
    if (header->count > MAP_COLUMN + 1)
        free(header->names[--header->count]);
    APPEND(header->names, header->count, xstrdup("mAP50-95"));
}

static bool claims_header(struct header *header)
{
    if (header->count < 3)
        return false;
    bool is_eval = (strcmp(header->names[0], "Class") == 0 && strcmp(header->names[1], "Images") == 0) ||
                   (strcmp(header->names[0], "classes") == 0 && strcmp(header->names[1], "top1_acc") == 0);
    header->is_eval |= is_eval;
    if (is_eval)
        restore_last_name(header);
    return is_eval ||
           (strcmp(header->names[0], "Epoch") == 0 &&
            (strcasecmp(header->names[1], "gpu_mem") == 0 || strcmp(header->names[1], "iou_loss") == 0));
}

static const struct line_pattern lines[] = {
    {.signature =
         {"Best Possible Recall", "Best Possible Recall",
          "autoanchor: Analyzing anchors... anchors/target = 4.12, Best Possible Recall (BPR) = 0.9981"},
     .holds_no_series = true},
    {.read = NULL},
};

static const struct bar_style bars[] = {
    /* 100% ━━━━━━━━━━━━ 8/8 3.1it/s 2.6s */
    {.keyword = "% \x06",
     .pattern = WHOLE "% " BAR " (?<count>" NUMBER ")(?<scaled>[KMG]?B)?/(?<total>" NUMBER
                      ")(?:[KMG]?B)?(?: (?<rate>" NUMBER ")(?<unit>\\w+/\\w+))?(?: (?:" NUMBER "s|" CLOCK
                      ")(?:<(?:" NUMBER "s|" CLOCK "))?)?"},
    {0},
};

static const struct known_name names[] = {
    {"P", ROLE_SCORE, SMOOTHING_INSTANT, 0},
    {"R", ROLE_SCORE, SMOOTHING_INSTANT, 0},
    {"total", ROLE_LOSS, SMOOTHING_EPOCH_MEAN, TRAIT_TOTAL},
    {"GIoU", ROLE_LOSS, SMOOTHING_EPOCH_MEAN, 0},
    {"seg", ROLE_LOSS, SMOOTHING_EPOCH_MEAN, 0},
    {"kpt", ROLE_LOSS, SMOOTHING_EPOCH_MEAN, 0},
    {0},
};

const struct format yolo_table_format = {
    .name = "yolo-table",
    .summary = "YOLOv5, YOLOv7 and Ultralytics",
    .sample =
        "      Epoch    GPU_mem   box_loss   cls_loss   dfl_loss  Instances       Size\n      7/100      3.12G      1.104      0.982      1.071         44        640: 100%|##########| 60/60 [00:21<00:00,  2.81it/s]",
    .lines = lines,
    .bars = bars,
    .names = names,
    .smoothing = SMOOTHING_EPOCH_MEAN,
    .claims_header = claims_header,
};
