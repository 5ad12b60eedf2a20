/* What the relay and the analysis process say to each other, over one socket. */
#pragma once

#include "trainvet/base.h"

/* Starts every line of trainvet's own among the job's. */
#define LIVE_MARK "[trainvet] "

enum stream {
    STREAM_OUT,
    STREAM_ERR,
    STREAM_COUNT,
};

enum {
    CHUNK_SIZE = 64 << 10, /* the most that is read at once: all that a pipe holds */
};

enum frame_kind {
    FRAME_OUTPUT, /* `length` bytes of `stream` follow */
    FRAME_TICK,   /* time has passed with no output */
    FRAME_END,
};

/* Time travels with the output, so an analysis that lags still sees each silence at its true length. */
struct frame {
    enum frame_kind kind;
    enum stream stream;
    uint32_t length;
    int32_t job;         /* its process id; 0 in a pipe */
    int32_t exit_status; /* FRAME_END */
    int32_t stopped;     /* FRAME_END: trainvet stopped the job */
    uint64_t lost;       /* bytes dropped so far */
    double at;           /* seconds in which the job was free to run and to print */
    double sent;         /* steady_seconds() */
};

/* Single bytes, from the analysis. Each but the first says that the report is out. */
enum reply {
    REPLY_NONE,
    REPLY_STOP,
    REPLY_CLEAN,
    REPLY_FINDINGS,
    REPLY_TROUBLE,
};

/* Seconds after the latest alert for which a stop, or trainvet's exit, waits for alert commands. */
enum {
    HOOK_PATIENCE = 10
};
