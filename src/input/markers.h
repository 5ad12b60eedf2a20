/* What a path says about a file's place in its run. */
#pragma once

#include "trainvet/regex.h"

enum stream {
    STREAM_UNMARKED,
    STREAM_OUT,
    STREAM_ERR,
};

struct markers {
    int rank;    /* NO_RANK if there is none */
    int attempt; /* N + 1 for `attempt_N`; 0 if there is none */
    enum stream stream;
    char *key;          /* the path without its markers: the same for the files of one run */
    size_t home_length; /* of the folder, with its slash, that the first marker lies in */
};

struct marker_reader *marker_reader_new(void);
void marker_reader_free(struct marker_reader *reader);
/* The caller frees `key`. */
struct markers read_markers(struct marker_reader *reader, const char *path);
