/* The words that every report format uses about a run. The caller frees each string. */
#pragma once

#include "trainvet/report.h"

/* The first remark which says that part of the log went unjudged, or NULL. */
const struct remark *first_gap(const struct run *run);
/* A note on what befell a launch before the one that is judged. */
bool is_history(const struct diagnosis *diagnosis, const struct finding *finding);
/* The file that a place lies in, or NULL if the place is unknown. Borrowed. */
const char *path_of(const struct run *run, const struct where *where);

/* "1 error and 2 warnings from one cause", "no problems found". */
char *describe_verdict(const struct diagnosis *diagnosis);
/* "yolo-batch, 15 steps; the log stops at step 15 of 5864". */
char *describe_run(const struct diagnosis *diagnosis);
/* "train.log:1, steps 1-15, rank 2"; empty if the finding has no place. */
char *describe_place(const struct diagnosis *diagnosis, const struct finding *finding);
/* "train.log:812: the file is cut short". */
char *describe_remark(const struct run *run, const struct remark *remark);
/* "slowdown, straggler: the log has no step times", a line for each reason; empty if there is none. */
char *describe_not_checked(const struct diagnosis *diagnosis);
/* "3 runs: 2 passed, 1 failed". */
char *describe_tally(const struct report *report);

enum {
    MAX_HIGHLIGHTS = 6
};

/* One of the few curves that sum a run up. */
struct highlight {
    const struct series *series;
    char caption[96]; /* "best 0.371 at epoch 11" */
};

/* Fills in the loss, the scores, the speed and the memory, as far as the log has them; returns how many. */
size_t find_highlights(const struct diagnosis *diagnosis, struct highlight highlights[MAX_HIGHLIGHTS]);
