/* timm. Each pair is the batch's value and, in brackets, the epoch's mean. */
#include "formats/format.h"

static const struct line_pattern lines[] = {
    {.signature =
         {"Train: ", "Train: " WHOLE " \\[ ?" WHOLE "/" WHOLE " \\( ?" WHOLE "%\\)\\] Loss: ",
          "Train: 6 [ 150/625 ( 24%)]  Loss: 4.31 (4.40)  Time: 0.288s, 1777.78/s  (0.301s, 1700.99/s)  LR: 9.700e-04  Data: 0.008 (0.021)"}},
    {.signature =
         {"(EMA): [", "Test \\(EMA\\): \\[",
          "Test (EMA): [  24/24]  Time: 0.090 (0.140)  Loss:  2.1020 (2.3100)  Acc@1:  51.200 ( 48.900)"},
     .is_eval = true},
    {.signature = {"Test: [", "Test: \\[ ?" WHOLE "/" WHOLE "\\] Time: " NUMBER " \\(",
                   "Test: [  24/24]  Time: 0.090 (0.140)  Loss:  2.1020 (2.3100)  Acc@1:  51.200 ( 48.900)"},
     .is_eval = true},
    {.read = NULL},
};

const struct format timm_format = {
    .name = "timm",
    .summary = "timm",
    .lines = lines,
};
