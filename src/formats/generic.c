/* Formats with no pattern of their own: the shared scanner, or a reader of tables, does all the work. */
#include "formats/format.h"

const struct format csv_format = {
    .name = "csv",
    .summary = "CSV and TSV with a header row",
    .sample = "epoch,train/box_loss,metrics/mAP50(B),val/box_loss\n7,1.104,0.612,1.187",
};

const struct format jsonl_format = {
    .name = "jsonl",
    .summary = "JSON Lines",
    .sample = "{\"step\": 200, \"loss\": 1.4021, \"lr\": 0.0003}",
};

const struct format pattern_format = {
    .name = "pattern",
    .summary = "your own, through --pattern",
    .sample = "--pattern '^(?<step>\\d+);(?<loss>\\S+)'",
};

const struct format generic_format = {
    .name = "generic",
    .summary = "anybody's own print: name: value, name=value or name value",
    .sample = "epoch 3 | step 120/900 | loss 0.4812 | lr 3.0e-04 | 212 ms/step",
};
