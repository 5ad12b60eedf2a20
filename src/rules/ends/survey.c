/* Sorts a launch's failures into those that the job outlived and those that count. */
#include <math.h>

#include "rules/ends/inquest.h"

enum {
    FEW_RECORDS = 2,         /* a closing line, and a bar's last draw */
    SOME_RECORDS = 12,       /* more than stray lines; Python flushes stdout before a traceback of its own */
    BUFFER_RECORDS = 200,    /* 8 KB of short lines */
    QUIET_LINES = 60,        /* other output after which a caught exception was evidently handled */
    QUIET_LINES_LATER = 200, /* the same once the training has begun, when reports and stacks are longer */
    CLOCK_SLACK = 60,
    GRACE_PERCENT = 5, /* of its steps, that a job may take between the scheduler's SIGTERM and its SIGKILL */
    ROUTINES = 8,      /* kinds of exception to remember as outlived */
};

/* What is known of one file's part in the launch. */
struct scene {
    const struct ending *ending;
    const struct segment *segment;
    const struct progress *lead; /* NULL if nothing trained in this file */
    uint32_t finish_line;        /* 0 if there is none */
    bool supervised;             /* a launcher or a shell reports a death after the last step */
    bool shared;                 /* several processes write here */
    double stopped_at; /* the progress when a launcher began to stop the job; infinite if none did */
};

bool is_routine(const struct failure *failure)
{
    return failure->fault == FAULT_TERMINATED && !(failure->flags & FAILURE_REPORT);
}

static double records_after(const struct progress *lead, const struct event *event)
{
    if (!lead || lead->last.line <= event->failure->line)
        return 0;
    double span = lead->last.progress - lead->first.progress;
    if (lead->first.line > event->failure->line || !(span > 0))
        return (double)lead->records;
    double left = lead->last.progress - fmax(event->at.progress, lead->first.progress);
    return (double)(lead->records - 1) * fmin(left / span, 1);
}

static struct scene scene_of(const struct ending *ending, const struct segment *segment)
{
    struct scene scene = {.ending = ending, .segment = segment, .stopped_at = INFINITY};
    size_t ranks = 0;
    for (size_t i = 0; i < segment->rank_count; i++) {
        const struct progress *rank = segment->ranks[i];
        ranks += rank->rank != NO_RANK;
        if (rank->records > 0 && (!scene.lead || rank->last.progress > scene.lead->last.progress))
            scene.lead = rank;
    }
    bool has_rank = ranks == 1 && ending->launch->segment_count > 1;
    scene.shared = ranks > 1 || (!has_rank && ending->world_size > 1);
    for (const struct event *event = segment->events; event < segment->events + segment->event_count;
         event++) {
        const struct failure *failure = event->failure;
        if (event->kind == EVENT_FINISH)
            scene.finish_line = event->at.line;
        if (!failure)
            continue;
        enum tier tier = fault_tier(failure->fault);
        scene.shared |= failure->flags & FAILURE_REPORT || tier == TIER_WAITING || tier == TIER_PEER;
        scene.supervised |= failure->flags & FAILURE_REPORT && failure->proof >= PROOF_UNCAUGHT &&
                            records_after(scene.lead, event) <= FEW_RECORDS;
        if (failure->flags & FAILURE_SPAWNER && records_after(scene.lead, event) <= BUFFER_RECORDS)
            scene.stopped_at = fmin(scene.stopped_at, event->at.progress);
    }
    return scene;
}

/* How many records may follow something that was caught before it is clear that the job went on. */
static double records_after_caught(const struct scene *scene, const struct event *event, bool is_flushed)
{
    const struct failure *failure = event->failure;
    if (failure->fault == FAULT_EXCEPTION) {
        bool is_over = scene->ending->completed && scene->lead->last.line > scene->finish_line;
        if (!scene->supervised && (is_over || !scene->shared))
            return 0;
    } else if (fault_tier(failure->fault) <= TIER_OWN && failure->proof > PROOF_HINT) {
        /* What appears only as the launcher stops the job was in a buffer. */
        if (!(scene->stopped_at > event->at.progress))
            return BUFFER_RECORDS;
        /* The batches that were loaded ahead are still trained on. */
        if (failure->flags & FAILURE_THREAD)
            return SOME_RECORDS;
    }
    return scene->supervised && !is_flushed && failure->proof > PROOF_HINT ? SOME_RECORDS : FEW_RECORDS;
}

/* How many records may follow a failure that ends the job: those in a buffer, and those of other ranks. */
static double records_in_flight(const struct scene *scene, const struct event *event)
{
    const struct failure *failure = event->failure;
    const struct progress *lead = scene->lead;
    bool is_flushed = lead->last.time > event->at.time || lead->last.time > lead->first.time;
    bool is_scheduler = failure->flags & FAILURE_ZONELESS;
    if (!is_scheduler && lead->last.time - failure->time > CLOCK_SLACK + lead->longest_gap &&
        lead->first.time > failure->time)
        return 0;
    if (is_scheduler)
        return fmax(BUFFER_RECORDS, (double)lead->records * GRACE_PERCENT / 100);
    if (failure->flags & FAILURE_SHELL)
        return FEW_RECORDS;
    if (failure->proof == PROOF_CLOSING)
        return failure->flags & FAILURE_SPAWNER && is_flushed ? FEW_RECORDS : BUFFER_RECORDS;
    if (failure->proof <= PROOF_CAUGHT || is_routine(failure))
        return records_after_caught(scene, event, is_flushed);
    if (failure->proof == PROOF_DEATH || scene->supervised ||
        (failure->flags & FAILURE_UNFLUSHED && !is_flushed))
        return BUFFER_RECORDS;
    bool is_before_start = !scene->shared && lead->first.line > failure->line;
    return is_flushed || is_before_start || scene->ending->completed ? FEW_RECORDS : SOME_RECORDS;
}

/* Whether the steps that follow a failure in its file were taken after it, not just flushed after it. */
static bool trained_on(const struct scene *scene, const struct event *event)
{
    double records = records_after(scene->lead, event);
    return records > 0 && records > records_in_flight(scene, event);
}

static bool evaluated_on(const struct scene *scene, const struct failure *failure)
{
    const struct progress *lead = scene->lead;
    return failure->proof <= PROOF_CAUGHT && !scene->supervised && lead && lead->eval_records > FEW_RECORDS &&
           lead->last_eval.line > failure->last_line + SOME_RECORDS;
}

/* The same for steps in another file, where only the clock can tell. */
static bool trained_on_elsewhere(const struct scene *scene, const struct event *event)
{
    const struct progress *lead = scene->ending->lead;
    if (scene->lead || !lead || event->failure->proof > PROOF_CAUGHT)
        return false;
    bool is_near = event->failure->first_line - event->failure->heard.line <= FEW_RECORDS;
    double time = !isnan(event->failure->time)                          ? event->failure->time
                  : is_near || event->failure->fault == FAULT_EXCEPTION ? event->failure->heard.time
                                                                        : NAN;
    return lead->last.time - time > CLOCK_SLACK + 2 * lead->longest_gap;
}

/* What a job that reached its end, or exited with 0, can print without having failed. */
static bool is_forgiven(const struct scene *scene, const struct failure *failure)
{
    const struct live_state *live = scene->ending->live;
    if (live && live->exited && live->exit_status == 0)
        return failure->proof <= PROOF_UNCAUGHT;
    if (!scene->ending->completed || scene->supervised)
        return false;
    if (failure->fault == FAULT_TERMINATED)
        return true;
    bool is_elsewhere = !scene->lead && scene->ending->lead;
    bool is_side_issue =
        failure->flags & FAILURE_THREAD || fault_tier(failure->fault) == TIER_PEER ||
        failure->fault == FAULT_BROKEN_PIPE || failure->fault == FAULT_STUCK ||
        (failure->fault == FAULT_EXCEPTION && scene->finish_line > 0 && scene->finish_line < failure->line);
    return failure->proof <= PROOF_CAUGHT && (is_elsewhere || is_side_issue);
}

static bool ends_script(const struct failure *failure)
{
    return failure->proof == PROOF_UNCAUGHT && !(failure->flags & FAILURE_REPORT);
}

/* A single process dies once, so what precedes its last-but-one death is of a launch that left no mark. */
static uint32_t last_relaunch(const struct scene *scene)
{
    size_t deaths = 0;
    uint32_t first_line = 0;
    for (size_t i = scene->segment->event_count; !scene->shared && i-- > 0;) {
        const struct failure *failure = scene->segment->events[i].failure;
        if (!failure || !ends_script(failure))
            continue;
        if (++deaths > 1 && failure->line < first_line)
            return failure->line;
        first_line = failure->first_line;
    }
    return 0;
}

/* The line up to which caught exceptions were followed by a long stretch of ordinary output. */
static uint32_t last_calm(const struct scene *scene)
{
    uint32_t next = scene->segment->last_line;
    for (size_t i = scene->segment->event_count; i-- > 0;) {
        const struct failure *failure = scene->segment->events[i].failure;
        if (!failure)
            continue;
        bool has_begun = scene->lead && scene->lead->first.line < failure->line;
        if (next > failure->last_line + (has_begun ? QUIET_LINES_LATER : QUIET_LINES))
            return failure->line;
        next = failure->first_line < next ? failure->first_line : next;
    }
    return 0;
}

/* The latest exceptions that the job caught and went on from. */
struct routines {
    const struct failure *items[ROUTINES];
    size_t count;
};

static bool is_known_routine(const struct routines *routines, const struct scene *scene,
                             const struct failure *failure)
{
    if (failure->proof > PROOF_CAUGHT || (scene->supervised && failure->fault != FAULT_EXCEPTION))
        return false;
    for (size_t i = 0; i < routines->count && i < ROUTINES; i++) {
        const struct failure *known = routines->items[i];
        if (known->fault == failure->fault && known->exception &&
            same_text(known->exception, failure->exception) && same_text(known->at, failure->at))
            return true;
    }
    return false;
}

static void survey_segment(struct ending *ending, const struct segment *segment)
{
    struct scene scene = scene_of(ending, segment);
    uint32_t over = last_relaunch(&scene);
    uint32_t calm = last_calm(&scene);
    struct routines routines = {0};
    for (const struct event *event = segment->events; event < segment->events + segment->event_count; event++)
        if (event->failure &&
            (event->failure->proof == PROOF_CLOSING || event->failure->flags & FAILURE_SHELL) &&
            trained_on(&scene, event))
            over = event->failure->line;
    for (const struct event *event = segment->events; event < segment->events + segment->event_count;
         event++) {
        const struct failure *failure = event->failure;
        if (!failure || failure->line <= over)
            continue;
        bool was_handled =
            failure->line <= calm && failure->proof <= PROOF_CAUGHT && fault_tier(failure->fault) == TIER_OWN;
        if (is_known_routine(&routines, &scene, failure) || is_forgiven(&scene, failure))
            continue;
        if (was_handled || trained_on(&scene, event) || evaluated_on(&scene, failure) ||
            trained_on_elsewhere(&scene, event)) {
            routines.items[routines.count++ % ROUTINES] = failure;
            continue;
        }
        struct sighting sighting = {.failure = failure, .at = event->at, .rank = NO_RANK};
        sighting.at.line = failure->line;
        APPEND(ending->sightings, ending->sighting_count, sighting);
    }
}

void survey_failures(struct ending *ending)
{
    for (size_t i = 0; i < ending->launch->segment_count; i++)
        if (ending->launch->segments[i]->events_seen[EVENT_FAILURE] > 0)
            survey_segment(ending, ending->launch->segments[i]);
}
