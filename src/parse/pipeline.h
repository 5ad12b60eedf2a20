/* Hands scanned lines to a second thread in batches, so that one core scans while another records. */
#pragma once

#include "parse/scanner.h"

enum {
    LONGEST_PIPED_LINE = 32 << 10
};

typedef void line_taker(void *context, const struct scanned *scanned);

/* NULL if no thread can be started. */
struct pipeline *pipeline_new(line_taker *take);
/* Drain it first. */
void pipeline_free(struct pipeline *pipeline);

/* A line to scan, with `tokens` set and a copy of `raw`. */
struct scanned *pipeline_reserve(struct pipeline *pipeline, void *context, struct span raw);
/* Queues the line that was reserved last. */
void pipeline_commit(struct pipeline *pipeline);
/* Returns when every queued line has been taken. */
void pipeline_drain(struct pipeline *pipeline);
