/* Copies a job's output to where it was going, with a copy for the analysis, and does nothing else. */
#pragma once

#include "live/analyst.h"

struct relay_plan {
    char *const *command;           /* the job to start; NULL to relay `input` */
    int input;                      /* for a pipe; the job inherits it otherwise */
    int destinations[STREAM_COUNT]; /* messages go to that of STREAM_ERR */
    int log;                        /* -1 for none */
    const char *log_path;
    bool may_stop;
    double grace;
    analysis_function *analyse;
    void *context;
};

struct relay_result {
    int setup_error; /* an errno: no job was started, and a pipe was only copied */
    int start_error; /* the errno for which the command could not start */
    int exit_status;
    bool stopped;
    enum reply verdict; /* REPLY_NONE if the analysis never finished */
};

/* Returns when the job has exited or the input has ended. Signals stay held: the process should then exit. */
struct relay_result relay_run(const struct relay_plan *plan);
/* Only copies standard input to standard output, to its end. Signals stay held here too. */
void relay_unchecked(void);
