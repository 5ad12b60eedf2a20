#include <math.h>
#include <stdlib.h>

#include "rules/speed/speed.h"
#include "stats/select.h"

char *describe_cost(const struct launch *launch, double seconds)
{
    double gpu_hours = seconds / 3600 * launch_world_size(launch);
    if (launch_world_size(launch) < 2 || gpu_hours < 0.1)
        return xstrdup(show_duration(seconds).text);
    if (gpu_hours < 10)
        return xsprintf("%s (%.1f GPU-hours)", show_duration(seconds).text, gpu_hours);
    return xsprintf("%s (%s GPU-hours)", show_duration(seconds).text, show_count(gpu_hours).text);
}

void note_cost(const struct rule_context *context, struct finding *finding, double seconds,
               const struct where *since)
{
    const struct launch *launch = context->launch;
    const struct progress *lead = launch_lead(launch);
    if (!lead || !lead->counts_steps || !(seconds > 0))
        return;
    double lost = seconds * (lead->last.progress - since->progress);
    double ahead = context->status == STATUS_OPEN ? seconds * launch_steps_left(launch) : NAN;
    char *so_far = describe_cost(launch, lost), *to_come = describe_cost(launch, ahead);
    if (ahead > lost / 20)
        finding_note(finding, "this has cost about %s so far, and will cost %s more by the end", so_far,
                     to_come);
    else
        finding_note(finding, "this cost about %s over the steps in the log", so_far);
    finding_number(finding, "hours_lost", lost / 3600);
    if (launch_world_size(launch) > 0)
        finding_number(finding, "gpu_hours_lost", lost / 3600 * launch_world_size(launch));
    free(so_far);
    free(to_come);
}

bool has_rollouts(const struct launch *launch)
{
    return launch_series_with(launch, ROLE_LOSS, TRAIT_POLICY) ||
           launch_series_with(launch, ROLE_SCORE, TRAIT_REWARD);
}
