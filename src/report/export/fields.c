#include "report/export/fields.h"

#include <cjson/cJSON.h>
#include <csv.h>
#include <math.h>
#include <stdlib.h>

char *put_integer(char *at, int64_t value)
{
    if (value < 0)
        *at++ = '-';
    uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    for (uint64_t higher = rest / 10; higher > 0; higher /= 10)
        at++;
    char *end = ++at;
    do
        *--at = (char)('0' + rest % 10);
    while ((rest /= 10) > 0);
    return end;
}

/* `value` times a million is exact below this. */
static const double MOST_FIXED = 8e9;
static const double MILLION = 1e6;

char *put_seconds(char *at, double seconds)
{
    if (seconds < 0 || seconds > MOST_FIXED)
        return at + snprintf(at, NUMBER_BYTES, "%.15g", seconds);
    int64_t millionths = (int64_t)(seconds * MILLION + 0.5);
    at = put_integer(at, millionths / 1000000);
    int rest = (int)(millionths % 1000000);
    if (rest > 0)
        *at++ = '.';
    for (; rest > 0; rest = rest % 100000 * 10)
        *at++ = (char)('0' + rest / 100000);
    return at;
}

char *put_real(char *at, double value)
{
    if (value >= 0 && value < MOST_FIXED && (double)(int64_t)(value * MILLION + 0.5) / MILLION == value)
        return put_seconds(at, value);
    for (int digits = 15;; digits++) {
        int length = snprintf(at, NUMBER_BYTES, "%.*g", digits, value);
        if (digits == 17 || strtod(at, NULL) == value)
            return at + length;
    }
}

/* The end of one digit or more; NULL if there is none. */
static const char *after_digits(const char *at, const char *end)
{
    const char *start = at;
    while (at < end && is_digit(*at))
        at++;
    return at > start ? at : NULL;
}

/* JSON's grammar is the strictest: no "+1", ".5", "5.", "007" or "1,200". */
static bool is_json_number(struct span text)
{
    const char *end = text.start + text.length;
    const char *at = text.start + (*text.start == '-');
    at = at < end && *at == '0' ? at + 1 : after_digits(at, end);
    if (at && at < end && *at == '.')
        at = after_digits(at + 1, end);
    if (at && end - at > 1 && to_lower(*at) == 'e')
        at = after_digits(at + 1 + (at[1] == '-' || at[1] == '+'), end);
    return at == end;
}

struct span value_text(double value, struct span printed, bool json, char spare[NUMBER_BYTES])
{
    if (!isfinite(value)) {
        struct span quoted = span_of(isnan(value) ? "\"nan\"" : value > 0 ? "\"inf\"" : "\"-inf\"");
        return json ? quoted : (struct span){quoted.start + 1, quoted.length - 2};
    }
    if (printed.length > 0 && printed.length <= NUMBER_BYTES && is_json_number(printed))
        return printed;
    return (struct span){spare, (size_t)(put_real(spare, value) - spare)};
}

static char *json_string(const char *string)
{
    cJSON *item = cJSON_CreateStringReference(string);
    char *printed = cJSON_PrintUnformatted(item);
    char *field = xstrdup(printed ? printed : "null");
    cJSON_free(printed);
    cJSON_Delete(item);
    return field;
}

/* An apostrophe keeps a cell from being a formula. Where semicolons divide cells, one starts a cell too. */
static struct text without_formulas(const char *string)
{
    struct text inert = {0};
    bool starts_cell = true;
    for (const char *at = string; *at; at++) {
        if (starts_cell && strchr("=+-@", *at))
            text_add(&inert, "'", 1);
        text_add(&inert, at, 1);
        starts_cell = *at == ';' || (starts_cell && (*at == ' ' || *at == '"'));
    }
    return inert;
}

static char *csv_string(const char *string)
{
    struct text inert = without_formulas(string);
    if (inert.length == 0 || !strpbrk(inert.data, ",;\""))
        return text_take(&inert);
    size_t length = csv_write(NULL, 0, inert.data, inert.length);
    char *field = xcalloc(length + 1, 1);
    csv_write(field, length, inert.data, inert.length);
    free(inert.data);
    return field;
}

char *string_field(const char *string, bool json)
{
    if (!string)
        return xstrdup(json ? "null" : "");
    char *clean = clean_copy(span_of(string), SIZE_MAX);
    char *field = json ? json_string(clean) : csv_string(clean);
    free(clean);
    return field;
}

void drain(struct text *text, FILE *out, size_t least)
{
    if (text->length < least || text->length == 0)
        return;
    fwrite(text->data, 1, text->length, out);
    text->length = 0;
}
