/* The console of paddle.distributed.launch holds the launcher's own lines and a copy of workerlog.0. */
#pragma once

#include "trainvet/base.h"

/* Whether `text`, a line or more, holds a line of that launcher, new or old. */
static inline bool is_paddle_console(struct span text)
{
    return span_has(text, "LAUNCH INFO ") || span_has(text, "LAUNCH WARNING ") ||
           span_has(text, "LAUNCH ERROR ") || span_has(text, " launch_utils.py:") ||
           span_starts(text, "Container rank ");
}
