/* Sorts a launch's failures into those that the job outlived and those that count. */
#include "rules/ends/scene.h"

enum {
    QUIET_LINES = 60,        /* other output after which a caught exception was evidently handled */
    QUIET_LINES_LATER = 200, /* the same once the training has begun, when reports and stacks are longer */
    ROUTINES = 8,            /* kinds of exception to remember as outlived */
};

/* A `finally` prints a finish line too, so the steps must show that the error did not cut them short. */
static bool finished_despite(const struct scene *scene, const struct failure *failure)
{
    bool loses_result = failure->fault == FAULT_DISK_FULL || failure->fault == FAULT_QUOTA;
    if (fault_tier(failure->fault) != TIER_OWN || loses_result)
        return false;
    bool took_a_step = scene->lead && scene->lead->last.line > failure->line;
    bool says_so = scene->finish_line > failure->line;
    return took_a_step || (says_so && scene->ending->took_every_step);
}

/* What a job that reached its end, exited with 0 or was stopped by us can print without having failed. */
static bool is_forgiven(const struct scene *scene, const struct failure *failure)
{
    const struct live_state *live = scene->ending->live;
    if (live && live->exited && live->exit_status == 0)
        return failure->proof <= PROOF_UNCAUGHT;
    if (live && live->stopped_by_us && failure->fault == FAULT_SIGKILL && failure->flags & FAILURE_SHELL)
        return true;
    if (!scene->ending->completed || scene->supervised)
        return false;
    if (failure->fault == FAULT_TERMINATED)
        return true;
    bool is_elsewhere = !scene->lead && scene->ending->lead;
    bool is_side_issue =
        failure->flags & FAILURE_THREAD || fault_tier(failure->fault) == TIER_PEER ||
        failure->fault == FAULT_TRANSPORT || failure->fault == FAULT_BROKEN_PIPE ||
        failure->fault == FAULT_STUCK ||
        (failure->fault == FAULT_EXCEPTION && scene->finish_line > 0 && scene->finish_line < failure->line);
    return failure->proof <= PROOF_CAUGHT &&
           (is_elsewhere || is_side_issue || finished_despite(scene, failure));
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
    const struct segment *segment = scene->segment;
    uint32_t calm = 0;
    uint32_t last = 0; /* of the latest failures that stand close together */
    bool deadly = false;
    for (size_t i = 0; i <= segment->event_count; i++) {
        const struct failure *failure = i < segment->event_count ? segment->events[i].failure : NULL;
        if (!failure && i < segment->event_count)
            continue;
        uint32_t next = failure ? failure->first_line : segment->last_line;
        bool has_begun = scene->lead && scene->lead->first.line < last;
        if (next > last + (has_begun ? QUIET_LINES_LATER : QUIET_LINES)) {
            calm = deadly ? calm : last;
            deadly = false;
        }
        if (failure) {
            last = failure->last_line > last ? failure->last_line : last;
            deadly |= failure->proof >= PROOF_UNCAUGHT;
        }
    }
    return calm;
}

/* The latest exceptions that the job caught and went on from. */
struct routines {
    const struct failure *items[ROUTINES];
    size_t count;
};

static bool is_known_routine(const struct routines *routines, const struct scene *scene,
                             const struct failure *failure)
{
    if (failure->proof > PROOF_CAUGHT || fault_tier(failure->fault) != TIER_OWN ||
        (scene->supervised && failure->fault != FAULT_EXCEPTION))
        return false;
    for (size_t i = 0; i < routines->count && i < ROUTINES; i++) {
        const struct failure *known = routines->items[i];
        if (known->fault == failure->fault && same_text(known->exception, failure->exception) &&
            same_text(known->at, failure->at))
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

    for (size_t i = 0; i < segment->event_count; i++) {
        const struct event *event = &segment->events[i];
        const struct failure *failure = event->failure;
        if (!failure || failure->line <= over || failure->line <= scene.restart_line)
            continue;
        bool was_handled =
            failure->line <= calm && failure->proof <= PROOF_CAUGHT && fault_tier(failure->fault) == TIER_OWN;
        was_handled |= is_known_routine(&routines, &scene, failure);
        if (is_forgiven(&scene, failure))
            continue;
        if ((was_handled && failure->fault == FAULT_EXCEPTION) || went_on(&scene, event)) {
            routines.items[routines.count++ % ROUTINES] = failure;
            continue;
        }
        struct sighting sighting = {.failure = failure,
                                    .at = event->at,
                                    .rank = NO_RANK,
                                    .is_hint = was_handled || failure->proof == PROOF_HINT};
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
