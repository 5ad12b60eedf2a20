/* The relay's state, and one turn of its loop, in which nothing blocks but the wait for the next event. */
#pragma once

#include "live/job.h"
#include "live/relay.h"
#include "live/stopper.h"

struct relay {
    const struct relay_plan *plan;
    int wake; /* an eventfd that the outlets raise */
    struct signals signals;
    struct channel channels[STREAM_COUNT];
    struct console console;
    struct tap log;
    struct analyst analyst;
    struct job job;
    struct standby standby;
    struct stopper stopper;

    double turned_at; /* steady_seconds() */
    double awake;     /* seconds since the start, less any time spent suspended */
    double free_time; /* of those, the seconds in which the job could run and be heard */
    double output_at; /* by `free_time`, as is the next */
    double frame_at;
    double tap_wait; /* seconds that the last turn lost to a full tap */

    bool reading;
    uint64_t relayed;   /* bytes */
    int end_signal;     /* the latest that asked for an end; 0 if none */
    double signaled_at; /* by `awake` */
    char buffers[STREAM_COUNT][CHUNK_SIZE];
};

void relay_turn(struct relay *relay);
bool relay_has_input(const struct relay *relay);
/* Sends the analysis a frame that is stamped with the time and the job. False if it was dropped. */
bool relay_send(struct relay *relay, struct frame frame, struct span output);
