/* Picks the one failure that explains the others: by kind first, and only then by position. */
#include <stdlib.h>

#include "rules/ends/inquest.h"

/* What a file has shown so far. */
struct history {
    bool stopped;    /* by the scheduler or the user */
    bool cancelled;  /* by Slurm, which may only be cleaning up */
    bool terminated; /* some process got SIGTERM */
    int terminated_rank;
    bool waited;       /* a rank timed out */
    bool failed;       /* a rank exited or lost a peer */
    bool exited;       /* a launcher has said so */
    bool tearing_down; /* a launcher has seen a death, and its last words are still to come */
};

/* How far one rank has gone down. */
enum decline {
    DECLINE_NONE,
    DECLINE_LOST_PEER,
    DECLINE_TIMED_OUT, /* its collective was aborted, so it goes on with garbage for results */
};

/* A rank that has given up on its peers may fail in any way as it goes down. */
static bool is_death_throe(enum decline decline, const struct failure *failure)
{
    enum tier tier = fault_tier(failure->fault);
    if (decline == DECLINE_NONE || failure->flags & FAILURE_REPRINT ||
        failure->fault == FAULT_PARAMETER_COUNT)
        return false;
    if (failure->fault == FAULT_KERNEL_ASSERT)
        return decline == DECLINE_TIMED_OUT;
    return tier == TIER_SIGNAL ||
           ((tier == TIER_OWN || tier == TIER_VAGUE) && failure->flags & FAILURE_TRACED);
}

static enum decline decline_of(const struct failure *failure)
{
    if (failure->fault == FAULT_TIMEOUT)
        return DECLINE_TIMED_OUT;
    return fault_tier(failure->fault) == TIER_PEER ? DECLINE_LOST_PEER : DECLINE_NONE;
}

static bool is_aftermath(const struct history *history, const struct sighting *sighting)
{
    enum fault fault = sighting->failure->fault;
    enum tier tier = fault_tier(fault);
    /* Slurm counts its OOM kills last, and a launcher's summary repeats what happened before. */
    if (tier == TIER_MACHINE || sighting->failure->flags & FAILURE_REPRINT)
        return false;
    /* The other ranks wait for a dead one until the job's time is up. */
    if (fault == FAULT_TIME_LIMIT)
        return history->exited && !history->stopped;
    /* The peers of a rank that got a signal miss it before its launcher does. */
    if (tier == TIER_OUTSIDE && sighting->failure->flags & FAILURE_BLAMED)
        return history->exited && !history->stopped && fault != FAULT_INTERRUPT;
    if (tier == TIER_OUTSIDE)
        return history->failed && !history->stopped && (fault == FAULT_STOP_SIGNAL || fault == FAULT_HANGUP);
    if (history->stopped || (history->cancelled && tier != TIER_STOPPED))
        return true;
    bool is_its_own = history->terminated_rank != NO_RANK && history->terminated_rank == sighting->rank;
    if (history->terminated && tier != TIER_STOPPED && (tier == TIER_PEER || is_its_own))
        return true;
    if (fault == FAULT_RENDEZVOUS)
        return history->waited || history->failed;
    return history->waited && (tier == TIER_SIGNAL || fault == FAULT_GPU_ERROR);
}

/* The first exit that a launcher reports; NULL if it reports none. */
static const struct sighting *first_exit(const struct ending *ending)
{
    for (size_t i = 0; i < ending->sighting_count; i++) {
        const struct failure *failure = ending->sightings[i].failure;
        enum tier tier = fault_tier(failure->fault);
        if ((failure->flags & (FAILURE_REPORT | FAILURE_SHELL)) == FAILURE_REPORT &&
            (tier == TIER_SIGNAL || tier == TIER_EXIT))
            return &ending->sightings[i];
    }
    return NULL;
}

/* Once a rank has died of a signal, the others may raise anything while the launcher stops them. */
static bool is_torn_down(const struct history *history, const struct sighting *death,
                         const struct sighting *sighting)
{
    const struct failure *failure = sighting->failure;
    enum tier tier = fault_tier(failure->fault);
    if (!death || (tier != TIER_OWN && tier != TIER_VAGUE) || !(failure->flags & FAILURE_TRACED))
        return false;
    bool is_spawned = death->failure->flags & FAILURE_SPAWNER;
    bool is_signal = fault_tier(death->failure->fault) == TIER_SIGNAL;
    bool are_known = death->rank != NO_RANK && sighting->rank != NO_RANK;
    if (are_known ? death->rank == sighting->rank : !is_spawned)
        return false;
    bool is_elsewhere = death->at.file != sighting->at.file;
    /* The launcher's SIGTERM reaches a rank's loader workers too. */
    if (failure->fault == FAULT_WORKER_DIED && is_spawned && are_known)
        return history->tearing_down || (is_signal && is_elsewhere);
    return is_signal && history->tearing_down && !is_elsewhere;
}

static void mark_aftermath(struct ending *ending)
{
    struct history history = {0};
    const struct sighting *death = first_exit(ending);
    enum decline *declines = xcalloc((size_t)ending->world_size + 1, sizeof *declines);
    for (size_t i = 0; i < ending->sighting_count; i++) {
        struct sighting *sighting = &ending->sightings[i];
        if (i == 0 || sighting->at.file != sighting[-1].at.file)
            history = (struct history){.terminated_rank = NO_RANK};
        sighting->aftermath =
            is_aftermath(&history, sighting) || is_torn_down(&history, death, sighting) ||
            (sighting->rank != NO_RANK && is_death_throe(declines[sighting->rank], sighting->failure));
        enum fault fault = sighting->failure->fault;
        if (sighting->aftermath || sighting->is_hint)
            continue;
        if (sighting->rank != NO_RANK && decline_of(sighting->failure) > declines[sighting->rank])
            declines[sighting->rank] = decline_of(sighting->failure);
        history.tearing_down |=
            sighting == death || (fault == FAULT_TEARDOWN && sighting->failure->flags & FAILURE_SPAWNER);
        history.tearing_down &= sighting->failure->proof != PROOF_CLOSING;
        history.stopped |= fault_tier(fault) == TIER_OUTSIDE;
        history.cancelled |= fault == FAULT_CANCELLED;
        history.waited |= fault_tier(fault) == TIER_WAITING;
        history.failed |= fault_tier(fault) == TIER_PEER || fault_tier(fault) == TIER_EXIT;
        history.exited |= fault_tier(fault) == TIER_EXIT && sighting->failure->flags & FAILURE_REPORT &&
                          !history.terminated;
        if (is_routine(sighting->failure) && !history.terminated) {
            history.terminated = true;
            history.terminated_rank = sighting->rank;
        }
    }
    free(declines);
}

static void mark_epilogues(struct ending *ending)
{
    size_t since = ending->sighting_count; /* the one after the file's latest last word */
    for (size_t i = 0; i < ending->sighting_count; i++) {
        const struct sighting *sighting = &ending->sightings[i];
        if (sighting->failure->proof == PROOF_CLOSING && sighting->failure->flags & FAILURE_SPAWNER)
            since = i + 1;
        if (i + 1 < ending->sighting_count && sighting[1].at.file == sighting->at.file)
            continue;
        for (struct sighting *late = ending->sightings + since; late <= sighting; late++)
            late->is_epilogue = late->failure->fault == FAULT_EXCEPTION && late->rank == NO_RANK;
        since = ending->sighting_count;
    }
}

static bool is_torn_exception(const struct failure *failure)
{
    return failure->fault == FAULT_EXCEPTION && failure->flags & FAILURE_TORN;
}

static bool is_torn_runtime_error(const struct failure *failure)
{
    return is_torn_exception(failure) && same_text(failure->exception, "RuntimeError");
}

static void mark_strays(struct ending *ending)
{
    bool has_orphan = false;
    FOR_EACH (sighting, ending->sightings, ending->sighting_count)
        has_orphan |= sighting->failure->flags & FAILURE_TORN && !sighting->failure->exception;
    FOR_EACH (sighting, ending->sightings, ending->sighting_count)
        sighting->may_be_stray = has_orphan && is_torn_runtime_error(sighting->failure);
}

/* Victims raise RuntimeError too, so one that was torn from its message may be theirs. */
static bool may_be_victims(const struct failure *failure)
{
    if (!is_torn_runtime_error(failure))
        return false;
    const char *words = failure->message + strspn(failure->message, "RuntimeError: ");
    return *words == '\0' || span_starts(span_of(words), "File \"");
}

/* Any code can catch and print an exception, and a torn one may have lost what it says, so both give way. */
static int standing(const struct sighting *sighting)
{
    const struct failure *failure = sighting->failure;
    bool is_side_command = failure->fault == FAULT_NO_SCRIPT && failure->proof <= PROOF_CAUGHT;
    if (may_be_victims(failure) || sighting->is_epilogue || is_side_command)
        return 2 * TIER_PEER + 1;
    if (sighting->may_be_stray)
        return 2 * TIER_WAITING + 1;
    if (is_torn_exception(failure) || (failure->fault == FAULT_EXCEPTION && failure->proof <= PROOF_CAUGHT))
        return 2 * TIER_VAGUE + 1;
    return 2 * (int)fault_tier(failure->fault);
}

static bool precedes(const struct sighting *a, const struct sighting *b)
{
    const struct failure *first = a->failure;
    const struct failure *second = b->failure;
    if (standing(a) != standing(b))
        return standing(a) < standing(b);
    /* Among reasons to stop, and among timeouts, the kinds stand in order of how much they say. */
    enum tier tier = fault_tier(first->fault);
    if (first->fault != second->fault && tier >= TIER_WAITING && tier != TIER_PEER && tier != TIER_ECHO)
        return first->fault < second->fault;
    if (a->at.file == b->at.file)
        return first->line < second->line;
    if ((a->rank == NO_RANK) != (b->rank == NO_RANK))
        return a->rank != NO_RANK;
    if (a->at.progress > 0 && b->at.progress > 0 && a->at.progress != b->at.progress)
        return a->at.progress < b->at.progress;
    return first->time < second->time;
}

/* A warning is believed only about a failure that does not speak for itself. */
static bool explains(const struct ending *ending, const struct failure *hint, const struct failure *failure)
{
    enum tier tier = fault_tier(failure->fault);
    if (hint->fault == FAULT_EXCEPTION)
        return failure->fault == FAULT_WORKER_DIED || (ending->lead && tier == TIER_WAITING);
    if (failure->fault == FAULT_KERNEL_FAILED || failure->fault == FAULT_ILLEGAL_ACCESS)
        return fault_tier(hint->fault) == TIER_MACHINE;
    if (failure->fault == FAULT_SIGKILL)
        return hint->fault == FAULT_OOM_KILL;
    /* NCCL's notes on a timeout follow other errors too. */
    if (tier == TIER_PEER && (hint->fault == FAULT_CONNECTION_LOST || hint->fault == FAULT_TIMEOUT))
        return false;
    return tier >= TIER_VAGUE && tier != TIER_OUTSIDE && tier != TIER_STOPPED &&
           fault_tier(hint->fault) < tier;
}

static const struct sighting *best_of(const struct ending *ending, const struct sighting *explained)
{
    const struct sighting *best = NULL;
    for (size_t i = 0; i < ending->sighting_count; i++) {
        const struct sighting *sighting = &ending->sightings[i];
        bool is_hint = sighting->is_hint;
        bool qualifies =
            explained ? is_hint && explains(ending, sighting->failure, explained->failure) : !is_hint;
        if (qualifies && !sighting->aftermath && (!best || precedes(sighting, best)))
            best = sighting;
    }
    return best;
}

bool tells_cause(const struct ending *ending, const struct sighting *other)
{
    const struct failure *cause = ending->cause->failure;
    const struct failure *failure = other->failure;
    if (other->aftermath || failure->fault != cause->fault)
        return false;
    return failure->fault != FAULT_EXCEPTION ||
           (failure->exception && same_text(failure->exception, cause->exception));
}

/* How well a sighting's exception and frame stand for the cause; 0 if they do not. */
static int merit(const struct ending *ending, const struct sighting *sighting)
{
    const struct sighting *cause = ending->cause;
    const struct failure *failure = sighting->failure;
    int detail = 1 + (failure->at ? 2 : 0) + !(failure->flags & FAILURE_THREAD);
    if (!failure->exception && !failure->at)
        return 0;
    if (tells_cause(ending, sighting))
        return 10 + detail + (sighting->rank == cause->rank ? 5 : 0);
    /* A kernel's or NCCL's own message surfaces in Python as some vaguer error. */
    enum tier tier = fault_tier(failure->fault);
    bool is_vaguer = tier == TIER_VAGUE || is_torn_exception(failure) || failure->fault == FAULT_NCCL_ERROR ||
                     (fault_tier(cause->failure->fault) == TIER_MACHINE && tier == TIER_OWN) ||
                     (failure->fault == FAULT_CONNECTION_LOST && ending->fault == FAULT_TRANSPORT);
    bool is_same_process = cause->rank == NO_RANK || sighting->rank == cause->rank ||
                           (sighting->rank == NO_RANK && failure->fault != FAULT_NCCL_ERROR);
    return is_vaguer && is_same_process && !sighting->aftermath ? detail + !sighting->may_be_stray : 0;
}

void find_cause(struct ending *ending)
{
    mark_aftermath(ending);
    mark_epilogues(ending);
    mark_strays(ending);
    ending->cause = best_of(ending, NULL);
    if (!ending->cause)
        return;
    const struct sighting *hint = best_of(ending, ending->cause);
    if (hint)
        ending->cause = hint;
    ending->fault = ending->cause->failure->fault;
    ending->teller = ending->cause;
    int best = merit(ending, ending->cause);
    for (size_t i = 0; i < ending->sighting_count; i++) {
        int own = merit(ending, &ending->sightings[i]);
        if (own > best) {
            best = own;
            ending->teller = &ending->sightings[i];
        }
    }
}
