/* The lines that open a traceback, stand between two, or say what kind the next one is. */
#include "parse/failures/tables.h"

/* One keyword for all would be "error", which metric lines hold too. */
#define BARE(name)                                                                                           \
    {                                                                                                        \
        {name, "^\\w*" name ": \\S", name ": bad"}, CUE_BARE                                                 \
    }

/* clang-format off */
static const struct cue_row rows[] = {
    {{"Exception ignored", "Exception ignored (?:in|on|while)", "Exception ignored in: <function Loader.__del__>"}, CUE_IGNORED},
    {{"Error in atexit", "Error in atexit", "Error in atexit._run_exitfuncs:"}, CUE_IGNORED},
    {{"- Logging error", "--- Logging error", "--- Logging error ---"}, CUE_IGNORED},
    {{"Error executing job", "Error executing job with overrides", "Error executing job with overrides: []"}, CUE_FATAL},
    {{"above exception", "During handling of the above exception|The above exception was the direct cause",
      "During handling of the above exception, another exception occurred:"}, CUE_CHAIN},
    {{"with the following error", "-- Process (?<local>\\d+) terminated with the following error",
      "-- Process 1 terminated with the following error:"}, CUE_SPAWNED},
    {{"Root Cause", "^Root Cause(?: \\(first observed failure\\))?:", "Root Cause (first observed failure):"}, CUE_ROOT},
    {{"(local_rank:", "^rank *: (?<rank>\\d+) \\(local_rank: (?<local>\\d+)\\)", "rank      : 5 (local_rank: 1)"}, CUE_ENTRY},
    {{"exitcode", "^exitcode *: (?<status>-?\\d+) \\(pid: (?<pid>\\d+)", "exitcode  : -9 (pid: 4121)"}, CUE_EXIT_CODE},
    {{"Missing ranks:", "^Missing ranks:$", "Missing ranks:"}, CUE_MISSING},
    {{"Stalled ranks:", "Stalled ranks:$", "Stalled ranks:"}, CUE_MISSING},
    {{"ERROR LOG DETAIL", "-- ?ERROR LOG DETAIL ?--", "------------ ERROR LOG DETAIL ------------"}, CUE_COPY},
    {{"frame #", "^frame #\\d+: ", "frame #3: clone + 0x44 (0x7f00 in /lib/libc.so.6)"}, CUE_C_FRAME},
    {{"paddle::", "^\\d+ +.*paddle::", "0   paddle::framework::SignalHandle(char const*, int)"}, CUE_C_FRAME},
    {{"phi::", "^\\d+ +.*phi::", "2   void phi::ConvKernel<float>()"}, CUE_C_FRAME},
    {{"TimeInfo", "TimeInfo: \\*\\*\\* Aborted at", "[TimeInfo: *** Aborted at 1700000000 (unix time) ***]"}, CUE_C_FRAME},
    BARE("RuntimeError"), BARE("ValueError"), BARE("TypeError"), BARE("KeyError"), BARE("IndexError"),
    BARE("AssertionError"), BARE("AttributeError"), BARE("NameError"), BARE("FileNotFoundError"),
    BARE("NotImplementedError"), BARE("FloatingPointError"),
    {{"Traceback (most", "Traceback \\(most recent call last\\)", "Traceback (most recent call last):"}, CUE_FRAMES},
    {{"File \"", "File \"", "File \"train.py\", line 3, in <module>"}, CUE_FRAMES},
    {{"File “", "File “", "File “train.py”, line 3, in <module>"}, CUE_FRAMES},
};
/* clang-format on */

const struct table cue_table = TABLE_OF(rows);
