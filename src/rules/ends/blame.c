/* Works out which rank is at fault. A wrong rank is worse than none, so every doubt gives none. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "rules/ends/inquest.h"

enum {
    NO_OFFSET = -1,
    MIXED_OFFSETS = -2,
    GPUS_IN_A_NODE = 8,
};

/* A node's first global rank, as far as the sightings that give both ranks agree on it. */
static int node_offset(const struct sighting *sightings, size_t count)
{
    int offset = NO_OFFSET;
    for (size_t i = 0; i < count; i++) {
        const struct failure *failure = sightings[i].failure;
        if (failure->local_rank == NO_RANK || failure->rank < failure->local_rank)
            continue;
        int own = failure->rank - failure->local_rank;
        offset = offset == NO_OFFSET || offset == own ? own : MIXED_OFFSETS;
    }
    return offset;
}

static bool tasks_are_ranks(const struct ending *ending)
{
    bool has_peers = ending->world_size > 1;
    for (size_t i = 0; i < ending->sighting_count; i++) {
        const struct failure *failure = ending->sightings[i].failure;
        if (failure->flags & FAILURE_SPAWNER ||
            (failure->task != NO_RANK && failure->rank != NO_RANK && failure->task != failure->rank))
            return false;
        has_peers |= failure->task > 0;
    }
    return has_peers;
}

static bool spans_nodes(const struct ending *ending)
{
    const char *host = NULL;
    for (size_t i = 0; i < ending->sighting_count; i++) {
        const struct failure *failure = ending->sightings[i].failure;
        if (failure->local_rank == NO_RANK)
            continue;
        if (failure->task > 0 || (host && failure->host && strcmp(host, failure->host) != 0))
            return true;
        host = failure->host ? failure->host : host;
    }
    return ending->world_is_stated && ending->world_size > GPUS_IN_A_NODE;
}

void resolve_ranks(struct ending *ending)
{
    bool by_task = tasks_are_ranks(ending);
    int common = node_offset(ending->sightings, ending->sighting_count);
    if (common == NO_OFFSET && !spans_nodes(ending))
        common = 0;
    for (size_t first = 0, end = 0; first < ending->sighting_count; first = end) {
        while (end < ending->sighting_count &&
               ending->sightings[end].at.file == ending->sightings[first].at.file)
            end++;
        int offset = node_offset(ending->sightings + first, end - first);
        offset = offset == NO_OFFSET ? common : offset;
        for (struct sighting *sighting = ending->sightings + first; sighting < ending->sightings + end;
             sighting++) {
            const struct failure *failure = sighting->failure;
            sighting->rank = failure->rank;
            if (sighting->rank == NO_RANK && by_task)
                sighting->rank = failure->task;
            if (sighting->rank == NO_RANK && failure->local_rank != NO_RANK && offset >= 0)
                sighting->rank = offset + failure->local_rank;
        }
    }
    for (size_t i = 0; i < ending->sighting_count; i++) {
        if (ending->sightings[i].rank >= ending->world_size)
            ending->world_size = ending->sightings[i].rank + 1;
        if (ending->sightings[i].failure->workers > ending->world_size)
            ending->world_size = ending->sightings[i].failure->workers;
    }
}

/* The list's only rank, or NO_RANK. Frees the list. */
static int sole_rank(struct rank_list *list)
{
    rank_list_settle(list);
    int rank = list->count == 1 ? list->ranks[0] : NO_RANK;
    free(list->ranks);
    return rank;
}

static bool is_failed_exit(const struct sighting *sighting)
{
    enum tier tier = fault_tier(sighting->failure->fault);
    return sighting->failure->flags & FAILURE_REPORT && !sighting->aftermath &&
           (tier == TIER_SIGNAL || tier == TIER_EXIT);
}

/* The launcher's word is good for a sole failure, when no second process has spoken of one. */
static int sole_exit(const struct ending *ending)
{
    struct rank_list exits = {0};
    size_t voices = 0;
    for (const struct sighting *sighting = ending->sightings;
         sighting < ending->sightings + ending->sighting_count; sighting++) {
        const struct failure *failure = sighting->failure;
        enum tier tier = fault_tier(failure->fault);
        if (is_failed_exit(sighting))
            rank_list_add(&exits, sighting->rank);
        else if (!(failure->flags & (FAILURE_REPORT | FAILURE_THREAD)) && failure->flags & FAILURE_TRACED &&
                 sighting->rank == NO_RANK && (failure->proof >= PROOF_UNCAUGHT || tier >= TIER_NETWORK))
            voices += tier >= TIER_NETWORK && tier <= TIER_PEER ? 2 : 1;
        else if (tier == TIER_WAITING || (tier == TIER_PEER && failure->proof > PROOF_HINT))
            voices += 2;
    }
    int rank = sole_rank(&exits);
    return voices <= 1 ? rank : NO_RANK;
}

static int named_suspect(const struct ending *ending)
{
    struct rank_list suspects = {0};
    for (size_t i = 0; i < ending->sighting_count; i++)
        if (tells_cause(ending, &ending->sightings[i]))
            rank_list_add(&suspects, ending->sightings[i].failure->suspect);
    return sole_rank(&suspects);
}

enum presence {
    PRESENCE_UNKNOWN,
    PRESENCE_EXITED,  /* by the launcher's word */
    PRESENCE_PRINTED, /* its lines reach this log */
    PRESENCE_STOPPED, /* the launcher had to stop it, or it says that it was in no collective */
    PRESENCE_WAITING,
};

static void raise_presence(unsigned char *presence, int rank, enum presence level)
{
    if (rank != NO_RANK && presence[rank] < level)
        presence[rank] = (unsigned char)level;
}

static unsigned char *take_roll(const struct ending *ending)
{
    unsigned char *presence = xcalloc((size_t)ending->world_size, 1);
    bool is_anonymous = false;
    for (const struct sighting *sighting = ending->sightings;
         sighting < ending->sightings + ending->sighting_count; sighting++) {
        const struct failure *failure = sighting->failure;
        enum tier tier = fault_tier(failure->fault);
        if (tier == TIER_WAITING || tier == TIER_PEER)
            raise_presence(presence, sighting->rank, PRESENCE_WAITING);
        else if (failure->fault == FAULT_TOLD_IDLE)
            raise_presence(presence, sighting->rank, PRESENCE_STOPPED);
        else if (failure->flags & FAILURE_REPORT)
            raise_presence(presence, sighting->rank,
                           tier == TIER_STOPPED ? PRESENCE_STOPPED : PRESENCE_EXITED);
        else
            raise_presence(presence, sighting->rank, PRESENCE_PRINTED);
        is_anonymous |= tier == TIER_WAITING && sighting->rank == NO_RANK && failure->flags & FAILURE_TRACED;
    }
    for (size_t i = 0; !is_anonymous && i < ending->launch->rank_count; i++)
        raise_presence(presence, ending->launch->ranks[i]->rank, PRESENCE_PRINTED);
    return presence;
}

/* The ranks that time out are the ones waiting, so the one that does not is suspect. */
static int silent_rank(const struct ending *ending)
{
    if (ending->world_size < 2 || ending->world_size > MAX_WORLD)
        return NO_RANK;
    unsigned char *presence = take_roll(ending);
    struct rank_list silent = {0};
    size_t timeouts = 0;
    size_t exits = 0;
    for (int rank = 0; rank < ending->world_size; rank++) {
        /* A rank whose lines are filtered out of the log shows its timeout only by its exit. */
        if (presence[rank] != PRESENCE_WAITING && presence[rank] != PRESENCE_EXITED)
            rank_list_add(&silent, rank);
        exits += presence[rank] != PRESENCE_WAITING;
    }
    for (size_t i = 0; i < ending->sighting_count; i++)
        timeouts += ending->sightings[i].failure->fault == FAULT_TIMEOUT &&
                    ending->sightings[i].rank == NO_RANK &&
                    ending->sightings[i].failure->flags & FAILURE_TRACED;
    int rank = sole_rank(&silent);
    /* As many nameless timeouts as ranks that could have printed them leave no rank silent. */
    bool is_known = rank != NO_RANK && timeouts < exits &&
                    (presence[rank] != PRESENCE_UNKNOWN || ending->world_is_stated || ending->world_size > 2);
    free(presence);
    return is_known ? rank : NO_RANK;
}

/* One process failed without saying its rank. If every rank but one then timed out, it is that one. */
static int nameless_rank(const struct ending *ending)
{
    size_t tellings = 0;
    bool timed_out = false;
    for (size_t i = 0; i < ending->sighting_count; i++) {
        tellings += tells_cause(ending, &ending->sightings[i]) &&
                    ending->sightings[i].failure->flags & FAILURE_TRACED;
        timed_out |= ending->sightings[i].failure->fault == FAULT_TIMEOUT;
    }
    return timed_out && tellings == 1 ? silent_rank(ending) : sole_exit(ending);
}

static int rank_that_failed(const struct ending *ending)
{
    struct rank_list ranks = {0};
    bool is_of_many = false;
    for (const struct sighting *sighting = ending->sightings;
         sighting < ending->sightings + ending->sighting_count; sighting++) {
        if (!tells_cause(ending, sighting) && sighting != ending->teller)
            continue;
        rank_list_add(&ranks, sighting->rank);
        is_of_many |= (sighting->failure->flags & FAILURE_SEVERAL) != 0;
    }
    if (ranks.count == 0 && !is_of_many)
        return nameless_rank(ending);
    int rank = sole_rank(&ranks);
    return is_of_many ? NO_RANK : rank;
}

/* All-gathers and all-to-alls may differ in size from rank to rank; the other collectives may not. */
static bool agree(const struct failure *a, const struct failure *b)
{
    if (a->fault != FAULT_TIMEOUT)
        return same_text(a->variant, b->variant);
    if (!same_text(a->operation, b->operation))
        return false;
    bool is_even = same_text(a->operation, "ALLREDUCE") || same_text(a->operation, "BROADCAST");
    return !is_even || !(fabs(a->figures[FIGURE_ELEMENTS] - b->figures[FIGURE_ELEMENTS]) > 0);
}

static bool takes_a_side(const struct ending *ending, const struct sighting *sighting)
{
    const struct failure *cause = ending->cause->failure;
    const struct failure *failure = sighting->failure;
    if (!tells_cause(ending, sighting) || sighting->rank == NO_RANK)
        return false;
    if (cause->fault != FAULT_TIMEOUT)
        return failure->variant != NULL;
    /* Only in the first group is a rank's own number its global one, which shows that all are in one group.
     */
    return failure->operation && !strstr("SEND RECV COALESCED", failure->operation) &&
           failure->figures[FIGURE_SEQUENCE] == cause->figures[FIGURE_SEQUENCE] &&
           !(failure->figures[FIGURE_GROUP] > 0) && failure->member == sighting->rank;
}

/* True if the ranks disagree; `odd` is the one that stands alone against several, or NO_RANK. */
static bool find_dissent(const struct ending *ending, int *odd)
{
    const struct failure *views[2] = {NULL, NULL};
    struct rank_list sides[2] = {{0}, {0}};
    bool has_third = false;
    for (const struct sighting *sighting = ending->sightings;
         sighting < ending->sightings + ending->sighting_count; sighting++) {
        if (!takes_a_side(ending, sighting))
            continue;
        size_t side = views[0] && !agree(views[0], sighting->failure);
        if (!views[side])
            views[side] = sighting->failure;
        has_third |= !agree(views[side], sighting->failure);
        rank_list_add(&sides[side], sighting->rank);
    }
    int first = sole_rank(&sides[0]);
    int second = sole_rank(&sides[1]);
    *odd = !views[1] || has_third || (first == NO_RANK) == (second == NO_RANK) ? NO_RANK
           : first == NO_RANK                                                  ? second
                                                                               : first;
    return views[1] != NULL;
}

int rank_behind(const struct ending *ending)
{
    struct rank_list behind = {0};
    struct rank_list ahead = {0};
    for (size_t i = 0; ending->lead && i < ending->launch->rank_count; i++) {
        const struct progress *rank = ending->launch->ranks[i];
        /* Without times, a rank that seems behind may only have its lines in a buffer. */
        if (rank->records > 0 && rank->last.time > rank->first.time)
            rank_list_add(rank->last.progress < ending->lead->last.progress ? &behind : &ahead, rank->rank);
    }
    rank_list_settle(&ahead);
    free(ahead.ranks);
    int rank = sole_rank(&behind);
    return ahead.count + 1 == (size_t)ending->world_size ? rank : NO_RANK;
}

/* Peers lost it, and the launcher lists one failed rank that said nothing itself. */
static int wordless_exit(const struct ending *ending)
{
    if (ending->world_size > MAX_WORLD)
        return NO_RANK;
    unsigned char *presence = take_roll(ending);
    struct rank_list exits = {0};
    bool is_anonymous = false;
    for (const struct sighting *sighting = ending->sightings;
         sighting < ending->sightings + ending->sighting_count; sighting++) {
        if (is_failed_exit(sighting) && sighting->rank != NO_RANK &&
            presence[sighting->rank] != PRESENCE_WAITING)
            rank_list_add(&exits, sighting->rank);
        is_anonymous |= tells_cause(ending, sighting) && sighting->rank == NO_RANK &&
                        sighting->failure->flags & FAILURE_TRACED;
    }
    free(presence);
    int rank = sole_rank(&exits);
    return is_anonymous || ending->cause->rank == NO_RANK ? NO_RANK : rank;
}

static void blame_exit(struct ending *ending, int rank)
{
    for (size_t i = ending->sighting_count; rank != NO_RANK && i-- > 0;) {
        if (ending->sightings[i].rank == rank && is_failed_exit(&ending->sightings[i])) {
            ending->cause = ending->teller = &ending->sightings[i];
            ending->fault = ending->cause->failure->fault;
            ending->culprit = rank;
        }
    }
}

void find_culprit(struct ending *ending)
{
    enum tier tier = fault_tier(ending->fault);
    ending->culprit = named_suspect(ending);
    if (ending->culprit != NO_RANK)
        return;
    if (ending->fault == FAULT_TIMEOUT) {
        if (find_dissent(ending, &ending->culprit))
            ending->fault = FAULT_COLLECTIVE_MISMATCH;
        else
            ending->culprit = silent_rank(ending);
    } else if (ending->fault == FAULT_COLLECTIVE_MISMATCH || ending->fault == FAULT_PARAMETER_COUNT ||
               ending->fault == FAULT_LOSS_KEYS) {
        find_dissent(ending, &ending->culprit);
    } else if (tier == TIER_PEER) {
        blame_exit(ending, wordless_exit(ending));
    } else if (tier <= TIER_SIGNAL || tier == TIER_EXIT) {
        ending->culprit = rank_that_failed(ending);
    }
}
