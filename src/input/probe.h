/* A look into a file whose name does not settle what it is. */
#pragma once

#include "trainvet/base.h"

struct contents {
    bool is_text;
    bool has_metrics;
    bool has_progress; /* steps or bars, with or without metrics */
    bool has_events;   /* a traceback, a launch, a device */
    bool copies_workerlog;
};

/* Starts zeroed. Setting up a parser costs more than a small file, so files share one. */
struct probe {
    struct run *run;
    struct parser *parser;
};

/* Parses the start of a regular file. */
struct contents probe_file(struct probe *probe, const char *path);
void probe_clear(struct probe *probe);
