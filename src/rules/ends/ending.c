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

bool pauses_after(const struct launch *launch, const struct progress *lead)
{
    const struct event *checkpoint = launch_last_event(launch, EVENT_CHECKPOINT);
    return (lead->eval_records > 0 && lead->last_eval.line > lead->last.line) ||
           (checkpoint && checkpoint->at.file == lead->last.file && checkpoint->at.line > lead->last.line);
}

/* The total on the lines, or else the one that the set-up gave; NaN if neither is known. */
static double total_of(const struct launch *launch, double printed, enum event_kind planned)
{
    const struct event *event = launch_last_event(launch, planned);
    return isnan(printed) && event ? event->value : printed;
}

static bool ends_epoch(const struct launch *launch, const struct progress *lead)
{
    double stride =
        lead->records > 1 ? (lead->last.progress - lead->first.progress) / (double)(lead->records - 1) : 0;
    double total =
        lead->steps_restart ? lead->step_total : total_of(launch, lead->step_total, EVENT_PLANNED_STEPS);
    if (lead->last.step == NO_STEP)
        return false;
    /* A line every 50 steps misses the last few, but an evaluation or a save shows that they were taken. */
    return reaches((double)lead->first.step, (double)lead->last.step, total) ||
           ((double)lead->last.step + stride > total && pauses_after(launch, lead));
}

static bool took_every_step(const struct launch *launch, const struct progress *lead)
{
    double epochs = total_of(launch, lead->epoch_total, EVENT_PLANNED_EPOCHS);
    /* With one epoch printed and no total of epochs, the last step may be only that epoch's. */
    bool counts_whole_run =
        !lead->steps_restart && (isnan(lead->last.epoch) || lead->last.epoch > lead->first.epoch);
    if (counts_whole_run && isnan(lead->epoch_total) && ends_epoch(launch, lead))
        return true;
    return reaches(lead->first.epoch, lead->last.epoch, epochs) &&
           (ends_epoch(launch, lead) ||
            (isnan(lead->step_total) && (!lead->steps_restart || pauses_after(launch, lead))));
}

static bool has_finish_line(const struct launch *launch, const struct progress *lead)
{
    const struct event *stop = NULL;
    for (size_t i = 0; i < launch->event_count; i++) {
        const struct event *event = launch->events[i];
        if (lead && event->at.file == lead->last.file && event->at.line + CLOSING_LINES < lead->last.line)
            continue;
        /* A `finally` prints its finish line after a Ctrl-C or a signal too. */
        if (event->failure && fault_tier(event->failure->fault) == TIER_OUTSIDE)
            stop = event;
        if (event->kind == EVENT_FINISH && !(stop && stop->at.file == event->at.file))
            return true;
    }
    return false;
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
    struct sighting sighting = {
        .failure = failure, .at = {.time = NAN, .epoch = NAN, .step = NO_STEP}, .rank = NO_RANK};
    APPEND(ending->sightings, ending->sighting_count, sighting);
}

static bool is_confirmed(const struct ending *ending)
{
    if (!ending->live || ending->live->input_ended || ending->live->exited)
        return true;
    for (size_t i = 0; i < ending->sighting_count; i++) {
        const struct failure *failure = ending->sightings[i].failure;

        /* The launcher's first words, or a victim's, come before those that name the cause. */
        bool is_early = fault_tier(ending->fault) >= TIER_PEER && failure->proof < PROOF_CLOSING;
        if (failure->proof >= PROOF_DEATH && !is_routine(failure) && !is_early)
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

struct ending *ending_of(const struct launch *launch, const struct judge_options *options,
                         const struct live_state *live)
{
    struct ending *ending = xcalloc(1, sizeof *ending);
    *ending = (struct ending){.launch = launch,
                              .live = live,
                              .lead = launch_lead(launch),
                              .world_size = launch_world_size(launch),
                              .world_is_stated = launch_first_event(launch, EVENT_WORLD_SIZE) != NULL,
                              .culprit = NO_RANK};
    ending->took_every_step = ending->lead && took_every_step(launch, ending->lead);
    ending->completed = ending->took_every_step || has_finish_line(launch, ending->lead);
    survey_failures(ending);
    add_exit_status(ending);
    resolve_ranks(ending);
    find_cause(ending);
    if (ending->cause && live && live->stopped_by_us && fault_tier(ending->fault) >= TIER_OUTSIDE)
        ending->cause = ending->teller = NULL;
    if (ending->cause)
        find_culprit(ending);
    measure_silence(ending, options);
    if (ending->hung)
        ending->culprit = rank_behind(ending);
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
