#include <stdlib.h>

#include "model/failure.h"
#include "trainvet/run.h"

void failure_free(struct failure *failure)
{
    free(failure);
}

void event_clear(struct event *event)
{
    free(event->label);
    free(event->quote);
    failure_free(event->failure);
}

struct event *segment_add_event(struct segment *segment, struct event event)
{
    segment->events_seen[event.kind]++;
    APPEND(segment->events, segment->event_count, event);
    return &segment->events[segment->event_count - 1];
}
