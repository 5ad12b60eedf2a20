/* Bytes to be read back later: in memory while they are few, then in a nameless temporary file. */
#pragma once

#include "report/export/fields.h"

/* Starts zeroed. Write to `block`; what lies between two calls of spool_mark() comes back in one piece. */
struct spool {
    struct text block;
    FILE *file;
    int failure; /* an errno */
};

void spool_mark(struct spool *spool);
/* Hands each piece to `take` in order, and leaves the spool empty. */
bool spool_replay(struct spool *spool, void (*take)(void *context, struct span piece), void *context,
                  struct error *error);
void spool_clear(struct spool *spool);
