/* The time of a table's row, from one cell or from a date and a time of day in two. */
#pragma once

#include "trainvet/base.h"

/* Starts zeroed, and lasts from row to row, so that a time with no date can cross midnight. */
struct row_clock {
    double midnight;    /* seconds since 1970 */
    double time_of_day; /* seconds */
    bool has_date;
};

/* Reads "2024-05-01 10:00:00.5", with "T" or slashes too, or either half. True if it gave a time of day. */
bool row_clock_read(struct row_clock *clock, struct span text);
