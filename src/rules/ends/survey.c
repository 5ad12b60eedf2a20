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
};

/* What is known of one file's part in the launch. */
struct scene {
    const struct ending *ending;
    const struct segment *segment;
    const struct progress *lead; /* NULL if nothing trained in this file */
    uint32_t finish_line;        /* 0 if there is none */
    bool supervised;             /* a launcher or a shell reports a death after the last step */
    bool shared;                 /* several processes write here */
};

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
    struct scene scene = {.ending = ending, .segment = segment};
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
    }
    return scene;
}

/* Whether the steps that follow a failure in its file were taken after it, not just flushed after it. */
static bool trained_on(const struct scene *scene, const struct event *event)
{
    const struct failure *failure = event->failure;
    double records = records_after(scene->lead, event);
    if (records == 0)
        return false;
    bool is_flushed =
        scene->lead->last.time > event->at.time || scene->lead->last.time > scene->lead->first.time;
    if (failure->proof == PROOF_CLOSING)
        return records > (failure->flags & FAILURE_SPAWNER && is_flushed ? FEW_RECORDS : BUFFER_RECORDS);
    /* Paddle's loader workers report their own routine SIGTERM as if it were the job's. */
    bool is_routine = failure->fault == FAULT_TERMINATED && !(failure->flags & FAILURE_REPORT);
    if (failure->proof <= PROOF_CAUGHT || is_routine)
        return records > (scene->supervised && !is_flushed && failure->proof > PROOF_HINT ? SOME_RECORDS
                                                                                          : FEW_RECORDS) ||
               (scene->ending->completed && records >= 1 && failure->fault == FAULT_EXCEPTION &&
                !scene->supervised && scene->lead->last.line > scene->finish_line);
    if (failure->proof == PROOF_DEATH || scene->supervised ||
        (failure->flags & FAILURE_UNFLUSHED && !is_flushed))
        return records > BUFFER_RECORDS;
    return records > (is_flushed || scene->ending->completed ? FEW_RECORDS : SOME_RECORDS);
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

static void survey_segment(struct ending *ending, const struct segment *segment)
{
    struct scene scene = scene_of(ending, segment);
    uint32_t over = last_relaunch(&scene);
    uint32_t calm = last_calm(&scene);
    for (const struct event *event = segment->events; event < segment->events + segment->event_count; event++)
        if (event->failure && event->failure->proof == PROOF_CLOSING && trained_on(&scene, event))
            over = event->failure->line;
    for (const struct event *event = segment->events; event < segment->events + segment->event_count;
         event++) {
        const struct failure *failure = event->failure;
        if (!failure || failure->line <= over)
            continue;
        bool was_handled =
            failure->line <= calm && failure->proof <= PROOF_CAUGHT && fault_tier(failure->fault) == TIER_OWN;
        if (was_handled || is_forgiven(&scene, failure) || trained_on(&scene, event) ||
            trained_on_elsewhere(&scene, event))
            continue;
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
