/* The value axis of a terminal chart, whose labels can only sit on whole rows. */
#pragma once

#include "report/chart/scale.h"

struct rows {
    int count;
    struct scale scale;
    struct ticks ticks;
};

/* At most `most` rows that hold `values`. Where it can be done, round values fall on evenly spaced rows. */
struct rows fit_rows(struct scale values, int most);
