/*
 * A small process that stands beside the job, in its process group, for two duties.
 *
 * It is a witness. Ctrl-C, `kill %1` and scancel signal the job as well as trainvet, and a second signal can
 * abort a checkpoint. The kernel does not say whom else a signal went to, but if the standby got it too, so
 * did the job.
 *
 * It is an heir. If trainvet is killed, or exits while a background process still holds the job's output,
 * the standby copies that output to its end, so that no writer meets a broken pipe.
 */
#pragma once

#include "live/channel.h"
#include "live/signals.h"

struct standby {
    pid_t pid; /* 0 if there is none */
    int link;
};

/* Call it with signals held. The standby closes the descriptors in `unwanted`. Failure leaves `pid` 0. */
struct standby standby_start(struct channel *channels, const int *unwanted, size_t unwanted_count);
bool standby_also_got(const struct standby *standby, struct received_signal received);
/* Ends it, when no output is left to inherit. */
void standby_dismiss(struct standby *standby);
