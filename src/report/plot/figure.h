/* One chart in the terminal. */
#pragma once

#include "report/plot/caption.h"

/* What the charts of one plot share. */
struct sheet {
    FILE *out;
    const struct topics *topics;
    struct report_style style;
    bool log_scale; /* otherwise the values decide */
    struct told told;
};

/* The drawing alone takes at most `rows` rows. */
void write_figure(struct sheet *sheet, const struct topic *topic, int rows);
