#include <math.h>
#include <stdlib.h>

#include "rules/ends/inquest.h"

enum {
    CLOSING_LINES = 2 /* a framework may print its last metrics just after saying that it is done */
};

static bool reaches(double first, double last, double total)
{
    return last >= total || (first == 0 && last >= total - 1);
}

static bool took_every_step(const struct progress *lead)
{
    bool ends_epoch = lead->last.step != NO_STEP &&
                      reaches((double)lead->first.step, (double)lead->last.step, lead->step_total);
    if (!isnan(lead->epoch_total))
        return reaches(lead->first.epoch, lead->last.epoch, lead->epoch_total) &&
               (ends_epoch || (isnan(lead->step_total) && !lead->steps_restart));
    /* With one epoch printed and no total of epochs, the last step may be only that epoch's. */
    return ends_epoch && !lead->steps_restart &&
           (isnan(lead->last.epoch) || lead->last.epoch > lead->first.epoch);
}

static bool has_completed(const struct launch *launch, const struct progress *lead)
{
    for (size_t i = 0; i < launch->event_count; i++) {
        const struct event *event = launch->events[i];
        if (event->kind == EVENT_FINISH &&
            (!lead || event->at.file != lead->last.file || event->at.line + CLOSING_LINES >= lead->last.line))
            return true;
    }
    return lead && took_every_step(lead);
}

/* A live job's exit status counts as one more failure, printed last. */
static void add_exit_status(struct ending *ending)
{
    const struct live_state *live = ending->live;
    if (!live || !live->exited || live->exit_status == 0 || live->stopped_by_us)
        return;
    int signal = signal_of_status(live->exit_status);
    struct failure *failure = failure_new(fault_of_status(live->exit_status), PROOF_CLOSING);
    failure->flags = FAILURE_REPORT;
    failure->figures[signal ? FIGURE_SIGNAL : FIGURE_STATUS] = signal ? signal : live->exit_status;
    failure->first_line = failure->line = UINT32_MAX;
    ending->unspoken = failure;
    struct sighting sighting = {failure, {.time = NAN, .epoch = NAN, .step = NO_STEP}, NO_RANK, false};
    APPEND(ending->sightings, ending->sighting_count, sighting);
}

static bool is_confirmed(const struct ending *ending)
{
    if (!ending->live || ending->live->input_ended || ending->live->exited)
        return true;
    for (size_t i = 0; i < ending->sighting_count; i++) {
        const struct failure *failure = ending->sightings[i].failure;
        bool is_routine = failure->fault == FAULT_TERMINATED && !(failure->flags & FAILURE_REPORT);
        /* The launcher's first words, or a victim's, come before those that name the cause. */
        bool is_early = fault_tier(ending->fault) >= TIER_PEER && failure->proof < PROOF_CLOSING;
        if (failure->proof >= PROOF_DEATH && !is_routine && !is_early)
            return true;
    }
    return stalls_after_exception(ending);
}

static enum run_status status_of(const struct ending *ending)
{
    const struct live_state *live = ending->live;
    if (ending->cause && !ending->tentative)
        return ending->fault == FAULT_INTERRUPT ? STATUS_INTERRUPTED : STATUS_FAILED;
    if (live && live->stopped_by_us)
        return STATUS_INTERRUPTED;
    if (live && live->exited)
        return STATUS_FINISHED;
    return ending->completed ? STATUS_FINISHED : STATUS_OPEN;
}

struct ending *ending_of(const struct run *run, const struct launch *launch,
                         const struct judge_options *options, const struct live_state *live)
{
    (void)run;
    struct ending *ending = xcalloc(1, sizeof *ending);
    *ending = (struct ending){.launch = launch,
                              .live = live,
                              .lead = launch_lead(launch),
                              .world_size = launch_world_size(launch),
                              .world_is_stated = launch_first_event(launch, EVENT_WORLD_SIZE) != NULL,
                              .culprit = NO_RANK};
    ending->completed = has_completed(launch, ending->lead);
    survey_failures(ending);
    add_exit_status(ending);
    resolve_ranks(ending);
    find_cause(ending);
    if (ending->cause && live && live->stopped_by_us && fault_tier(ending->fault) >= TIER_OUTSIDE)
        ending->cause = ending->teller = NULL;
    if (ending->cause)
        find_culprit(ending);
    measure_silence(ending, options);
    ending->tentative = ending->cause && !is_confirmed(ending);
    ending->status = status_of(ending);
    return ending;
}

void ending_free(struct ending *ending)
{
    failure_free(ending->unspoken);
    free(ending->sightings);
    free(ending);
}

enum run_status ending_status(const struct ending *ending)
{
    return ending->status;
}
