#include "input/table/clock.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum {
    DAY = 86400
};

/* What follows a date of that form and its separator; NULL if `text` starts with none. */
static const char *after_date(const char *text, const char *form, double *midnight)
{
    struct tm date = {0};
    const char *rest = strptime(text, form, &date);
    if (!rest || date.tm_year < 0)
        return NULL;
    *midnight = (double)timegm(&date);
    return rest + (*rest != '\0');
}

static const char *after_slashed_date(struct row_clock *clock, const char *text)
{
    double by_day = 0, by_month = 0;
    const char *day_first = after_date(text, "%d/%m/%Y", &by_day);
    const char *month_first = after_date(text, "%m/%d/%Y", &by_month);
    if (clock->order == ORDER_UNSEEN && (day_first || month_first))
        clock->order = !month_first ? ORDER_DAY_FIRST : !day_first ? ORDER_MONTH_FIRST : ORDER_AMBIGUOUS;
    if (clock->order == ORDER_AMBIGUOUS)
        return day_first ? day_first : month_first;
    const char *rest = clock->order == ORDER_DAY_FIRST ? day_first : month_first;
    if (rest) {
        clock->midnight = clock->order == ORDER_DAY_FIRST ? by_day : by_month;
        clock->has_date = true;
    }
    return rest;
}

static const char *read_date(struct row_clock *clock, const char *text)
{
    static const char *const forms[] = {"%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y",
                                        "%d-%b-%Y", "%d %b %Y", "%b %d, %Y"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *rest = after_date(text, forms[i], &clock->midnight);
        if (rest) {
            clock->has_date = true;
            return rest;
        }
    }
    const char *rest = after_slashed_date(clock, text);
    return rest ? rest : text;
}

static bool read_time_of_day(struct row_clock *clock, const char *text)
{
    struct tm time = {0};
    const char *rest = strptime(text, "%I:%M:%S %p", &time);
    if (!rest)
        rest = strptime(text, "%H:%M:%S", &time);
    if (!rest)
        return false;
    double seconds = 3600.0 * time.tm_hour + 60.0 * time.tm_min + time.tm_sec;
    double worth = 0.1;
    if (*rest == '.' || *rest == ',')
        for (rest++; is_digit(*rest); rest++, worth /= 10)
            seconds += worth * (*rest - '0');
    if (!clock->has_date && seconds < clock->time_of_day - DAY / 2.0)
        clock->midnight += DAY;
    clock->time_of_day = seconds;
    return true;
}

bool row_clock_read(struct row_clock *clock, struct span text)
{
    char copy[64];
    if (text.length == 0 || text.length >= sizeof copy)
        return false;
    memcpy(copy, text.start, text.length);
    copy[text.length] = '\0';
    return read_time_of_day(clock, read_date(clock, copy));
}

double spreadsheet_seconds(double days)
{
    const double days_to_1970 = 25569;
    return round((days - days_to_1970) * DAY * 1000) / 1000;
}
