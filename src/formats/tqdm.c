/* tqdm. The rate is a moving average, and flips between `it/s` and `s/it`. */
#include "formats/format.h"

/* What is left of the times and the rate where a narrow terminal ends the line. */
#define CUT_OFF "(?:[\\[<:,. \\x01\\x02\\x05]+[its/]*$)?"

static const struct bar_style bars[] = {
    /* 60%|####  | 30/50 [00:09<00:06,  3.10it/s, and with no total 17it [01:25,  5.00s/it */
    {.keyword = " [\x05",
     .pattern =
         "(?:" WHOLE "%" BAR "? ?)?(?<count>" NUMBER ")(?<scaled>[kMGT])?(?:/(?<total>" NUMBER
         ")(?<scaled>[kMGT])?|/\\?|[A-Za-z]+) (?<open>\\[)(?<elapsed>" CLOCK ")(?:<(?:" CLOCK
         "|\\?))?(?:, (?:(?<rate>" NUMBER ")|\\?) ?(?<unit>[A-Za-z]+(?: [a-z]+)?/ ?[A-Za-z]+))?" CUT_OFF},
    /* cut off, or with a format of its own: 60%|####  | 30/50 00:09 */
    {.keyword = "%\x06 \x01/",
     .pattern = WHOLE "%" BAR " (?<count>" WHOLE ")/(?<total>" WHOLE ")(?: (?<elapsed>" CLOCK "))?" CUT_OFF},
    {0},
};

const struct format tqdm_format = {
    .name = "tqdm",
    .summary = "tqdm bars with values in the description or the postfix",
    .sample = "Epoch 2:  60%|######    | 30/50 [00:09<00:06,  3.10it/s, loss=0.388, lr=0.001]",
    .bars = bars,
    .holds_own_text = true,
};
