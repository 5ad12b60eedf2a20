/* The bytes of a file, a FIFO or standard input ("-"), unpacked if they are gzip. */
#pragma once

#include "trainvet/base.h"

/* Why reading stopped before the end. */
struct read_fault {
    char *message; /* NULL if there is none; the caller frees it */
    bool incomplete;
};

/* NULL, with the path and the reason in `error`, for what cannot be opened or is not text. */
struct reader *reader_open(const char *path, struct error *error);
/* The next block, valid until the next call; empty at the end. */
struct span reader_next(struct reader *reader);
struct read_fault reader_close(struct reader *reader);

/* The path as messages and reports give it. */
const char *shown_path(const char *path);
