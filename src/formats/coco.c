/* The COCO evaluation table. The numbers inside the brackets are labels, so each row is named from its own
 * text. */
#include <stdio.h>

#include "formats/format.h"

static void read_row(struct draft *draft, const struct regex *regex)
{
    bool is_recall = span_is(regex_group(regex, "kind"), "Recall");
    struct span area = regex_group(regex, "area");
    char name[16];
    snprintf(name, sizeof name, span_is(area, "all") ? "%s" : "%s_%c", is_recall ? "mAR" : "mAP",
             area.start[0]);
    struct field *field = add_captured(draft, regex, "value", name, "");
    field->meaning.role = ROLE_SCORE;
    field->skips_negative = true; /* -1.000 means that there was nothing to measure */
    if (!regex_group(regex, "range").start) {
        field->suffix_slot = draft_slot(draft, regex_group(regex, "iou"));
        field->suffix_scale = 100;
    } else if (is_recall && span_is(area, "all")) {
        field->suffix_slot = draft_slot(draft, regex_group(regex, "dets"));
        field->suffix_scale = 1;
    }
}

static const struct line_pattern lines[] = {
    {.signature = {"maxDets=",
                   "(?<done>^.*Average (?<kind>Precision|Recall) \\(A[PR]\\) @\\[ IoU=(?<iou>" NUMBER
                   ")(?<range>:" NUMBER ")? \\| area= ?(?<area>\\w+) \\| maxDets= ?(?<dets>" NUMBER
                   ")(?: \\w+=\\w+)? ?\\] = (?<value>" NUMBER "))",
                   " Average Precision  (AP) @[ IoU=0.50:0.95 | area=   all | maxDets=100 ] = 0.318"},
     .is_eval = true,
     .read = read_row},
    {.read = NULL},
};

const struct format coco_format = {
    .name = "coco",
    .summary = "the table of pycocotools",
    .lines = lines,
};
