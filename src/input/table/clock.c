#include "input/table/clock.h"

#include <string.h>
#include <time.h>

enum {
    DAY = 86400
};

static const char *read_date(struct row_clock *clock, const char *text)
{
    static const char *const forms[] = {"%Y-%m-%d", "%Y/%m/%d"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct tm date = {0};
        const char *rest = strspn(text, "0123456789") == 4 ? strptime(text, forms[i], &date) : NULL;
        if (rest) {
            clock->midnight = (double)timegm(&date);
            clock->has_date = true;
            return rest + (*rest != '\0');
        }
    }
    /* 01/02/2024 could be either of two days, and the time of day is all that the rules need. */
    const char *space = strchr(text, ' ');
    return space && strspn(text, "0123456789./-") == (size_t)(space - text) ? space + 1 : text;
}

static bool read_time_of_day(struct row_clock *clock, const char *text)
{
    struct tm time = {0};
    const char *rest = strptime(text, "%I:%M:%S %p", &time);
    if (!rest && !(rest = strptime(text, "%H:%M:%S", &time)))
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
    if (text.length == 0 || text.length >= sizeof copy || !is_digit(text.start[0]))
        return false;
    memcpy(copy, text.start, text.length);
    copy[text.length] = '\0';
    return read_time_of_day(clock, read_date(clock, copy));
}
