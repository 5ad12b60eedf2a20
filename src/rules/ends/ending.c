#include "rules/ends/ending.h"

struct ending *ending_of(const struct run *run, const struct launch *launch,
                         const struct judge_options *options, const struct live_state *live)
{
    (void)run;
    (void)launch;
    (void)options;
    (void)live;
    return NULL;
}
void ending_free(struct ending *ending)
{
    (void)ending;
}
enum run_status ending_status(const struct ending *ending)
{
    (void)ending;
    return STATUS_OPEN;
}
void ending_describe_ranks(const struct ending *ending, struct diagnosis *diagnosis)
{
    (void)ending;
    (void)diagnosis;
}
