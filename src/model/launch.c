/* Questions that many rules and reports ask of a launch. */
#include <string.h>

#include "trainvet/run.h"

const struct event *launch_first_event(const struct launch *launch, enum event_kind kind)
{
    for (size_t i = 0; i < launch->event_count; i++)
        if (launch->events[i]->kind == kind)
            return launch->events[i];
    return NULL;
}

const struct event *launch_last_event(const struct launch *launch, enum event_kind kind)
{
    for (size_t i = launch->event_count; i-- > 0;)
        if (launch->events[i]->kind == kind)
            return launch->events[i];
    return NULL;
}

const struct progress *launch_lead(const struct launch *launch)
{
    const struct progress *lead = NULL;
    for (size_t i = 0; i < launch->rank_count; i++) {
        const struct progress *rank = launch->ranks[i];
        if (rank->records == 0)
            continue;
        /* Real steps outrank the count of a bar that may only be loading data. */
        bool is_further =
            lead && (rank->counts_steps == lead->counts_steps ? rank->last.progress > lead->last.progress
                                                              : rank->counts_steps);
        if (!lead || is_further)
            lead = rank;
    }
    return lead;
}

int launch_world_size(const struct launch *launch)
{
    int size = 0;
    for (size_t i = 0; i < launch->event_count; i++) {
        const struct event *event = launch->events[i];
        if (event->kind == EVENT_WORLD_SIZE && event->value > size && event->value < INT32_MAX)
            size = (int)event->value;
        if (event->rank >= size)
            size = event->rank + 1;
    }
    for (size_t i = 0; i < launch->rank_count; i++)
        if (launch->ranks[i]->rank >= size)
            size = launch->ranks[i]->rank + 1;
    return size;
}

const struct series *launch_earlier_series(const struct launch *launch, const struct series *series)
{
    for (size_t i = 0; launch->previous && i < launch->previous->series_count; i++) {
        const struct series *earlier = launch->previous->series[i];
        if (earlier->rank == series->rank && earlier->phase == series->phase &&
            earlier->origin == series->origin && strcmp(earlier->name, series->name) == 0)
            return earlier;
    }
    return NULL;
}
