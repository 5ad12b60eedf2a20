/* The output of `trainvet plot`. */
#pragma once

#include "report/chart/topic.h"
#include "trainvet/report.h"

struct plot_options {
    bool everything; /* the topics are the user's choice; otherwise a screen of the most prominent is drawn */
    bool log_scale;
    struct report_style style;
};

void write_plot(FILE *out, const struct topics *topics, const struct plot_options *options);
