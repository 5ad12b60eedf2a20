/* Whether a launch trains on a GPU. */
#pragma once

#include "trainvet/run.h"

enum device_use {
    USE_UNKNOWN,
    USE_GPU,
    USE_CPU_SUGGESTED,
    USE_CPU,
    USE_CPU_UNWANTED, /* a GPU was wanted */
};

/* What the log shows of the device that trains, and the event or the memory series that shows it. */
struct device_verdict {
    enum device_use use;
    const struct event *event, *wish;
    const struct series *memory;
    bool library_unproven; /* the library that complained may only have been imported */
};

struct device_verdict device_verdict(const struct launch *launch);
