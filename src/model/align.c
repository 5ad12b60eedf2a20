/* Arranges the segments of a run's files into launches. */
#include <math.h>
#include <stdlib.h>

#include "trainvet/run.h"

void run_drop_launches(struct run *run)
{
    for (size_t i = 0; i < run->launch_count; i++) {
        free(run->launches[i].segments);
        free(run->launches[i].series);
        free(run->launches[i].events);
        free(run->launches[i].ranks);
    }
    free(run->launches);
    run->launches = NULL;
    run->launch_count = 0;
}

static void join(struct launch *launch, const struct segment *segment)
{
    APPEND(launch->segments, launch->segment_count, segment);
    for (size_t i = 0; i < segment->series_count; i++) {
        segment->series[i]->launch = launch->number;
        if (segment->series[i]->count > 0)
            APPEND(launch->series, launch->series_count, segment->series[i]);
    }
    for (size_t i = 0; i < segment->event_count; i++)
        APPEND(launch->events, launch->event_count, &segment->events[i]);
    for (size_t i = 0; i < segment->rank_count; i++)
        APPEND(launch->ranks, launch->rank_count, segment->ranks[i]);
    launch->first_time = fmin(launch->first_time, segment->first_time);
    launch->last_time = fmax(launch->last_time, segment->last_time);
}

/* Sets each segment's launch and returns how many there are. */
static size_t number_segments(struct run *run)
{
    int *seen = xcalloc(run->file_count, sizeof *seen);
    int count = 1;
    for (size_t i = 0; i < run->segment_count; i++) {
        struct segment *segment = run->segments[i];
        segment->launch = ++seen[segment->file];
        if (segment->launch > count)
            count = segment->launch;
    }
    free(seen);
    return (size_t)count;
}

void run_align(struct run *run)
{
    run_drop_launches(run);
    run->launch_count = number_segments(run);
    run->launches = xcalloc(run->launch_count, sizeof *run->launches);
    for (size_t i = 0; i < run->launch_count; i++)
        run->launches[i] = (struct launch){.number = (int)i + 1,
                                           .previous = i > 0 ? &run->launches[i - 1] : NULL,
                                           .first_time = NAN,
                                           .last_time = NAN};
    for (size_t i = 0; i < run->segment_count; i++)
        join(&run->launches[run->segments[i]->launch - 1], run->segments[i]);
}
