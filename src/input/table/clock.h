/* The time of a table's row, from one cell or from a date and a time of day in two. */
#pragma once

#include "trainvet/base.h"

/* Of dates such as 01/02/2024, as the table's first one showed it. */
enum date_order {
    ORDER_UNSEEN,
    ORDER_DAY_FIRST,
    ORDER_MONTH_FIRST,
    ORDER_AMBIGUOUS, /* only the time of day is used */
};

/* Starts zeroed, and lasts from row to row, so that a time with no date can cross midnight. */
struct row_clock {
    double midnight;    /* seconds since 1970 */
    double time_of_day; /* seconds */
    bool has_date;
    enum date_order order;
};

/* Reads "2024-05-01 10:00:00.5", another kind of date, or either half. True for a time of day. */
bool row_clock_read(struct row_clock *clock, struct span text);
/* A spreadsheet's days since 1899 as seconds since 1970, to the millisecond. */
double spreadsheet_seconds(double days);
