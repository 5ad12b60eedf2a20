#include "trainvet/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void reserve(struct text *text, size_t more)
{
    if (text->length + more < text->capacity)
        return;
    text->capacity = 2 * (text->length + more) + 32;
    text->data = xrealloc(text->data, text->capacity);
}

void text_add(struct text *text, const char *bytes, size_t length)
{
    reserve(text, length);
    if (length > 0)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_printf(struct text *text, const char *format, ...)
{
    char piece[256]; /* most fit, and are formatted only once */
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    if (length < (int)sizeof piece) {
        text_add(text, piece, length > 0 ? (size_t)length : 0);
        return;
    }
    reserve(text, (size_t)length);
    va_start(arguments, format);
    vsnprintf(text->data + text->length, (size_t)length + 1, format, arguments);
    va_end(arguments);
    text->length += (size_t)length;
}

void text_add_item(struct text *text, const char *item, size_t index, size_t count)
{
    const char *separator = index + 1 == count ? " and " : ", ";
    text_printf(text, "%s%s", index == 0 ? "" : separator, item);
}

char *text_take(struct text *text)
{
    char *string = text->data ? text->data : xstrdup("");
    *text = (struct text){0};
    return string;
}

/* The length of the UTF-8 character at `bytes`, or 0 if it is malformed. */
static size_t decode(const unsigned char *bytes, size_t available, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > available)
        return 0;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < least[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

/* Controls, the marks that reorder text on screen, and the two code points that XML forbids. */
static bool is_unsafe(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

static bool is_printable_ascii(char c)
{
    return c >= ' ' && c <= '~';
}

char *clean_copy(struct span raw, size_t limit)
{
    struct text clean = {0};
    for (size_t i = 0; i < raw.length;) {
        size_t plain = 0;
        while (i + plain < raw.length && clean.length + plain < limit &&
               is_printable_ascii(raw.start[i + plain]))
            plain++;
        if (plain > 0) {
            text_add(&clean, raw.start + i, plain);
            i += plain;
            continue;
        }
        uint32_t code;
        size_t length = decode((const unsigned char *)raw.start + i, raw.length - i, &code);
        if (clean.length + length > limit) {
            text_add(&clean, "...", 3);
            break;
        }
        if (length == 0)
            text_add(&clean, "\xef\xbf\xbd", 3);
        else if (code == '\t' || code == '\n')
            text_add(&clean, " ", 1);
        else if (!is_unsafe(code))
            text_add(&clean, raw.start + i, length);
        i += length ? length : 1;
    }
    return text_take(&clean);
}

char *clean_message(const char *format, va_list arguments)
{
    enum {
        LONGEST_MESSAGE = 1000
    };
    char message[2 * LONGEST_MESSAGE];
    vsnprintf(message, sizeof message, format, arguments);
    return clean_copy(span_of(message), LONGEST_MESSAGE);
}

struct shown show_value(double value)
{
    struct shown shown;
    double size = fabs(value);
    if (isnan(value))
        snprintf(shown.text, sizeof shown.text, "nan");
    else if (size < 1e7 && (size >= 1000 || value == floor(value)))
        snprintf(shown.text, sizeof shown.text, "%.0f", value + 0.0);
    else if (size >= 1 && size < 1000)
        snprintf(shown.text, sizeof shown.text, "%.*f", size < 100 ? 2 : 1, value);
    else
        snprintf(shown.text, sizeof shown.text, "%.3g", value);
    return shown;
}

struct shown show_count(double count)
{
    if (!(count >= 0 && count < 1e18))
        return show_value(count);
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%.0f", count);
    struct shown shown = {{0}};
    for (int i = 0, out = 0; i < length; i++) {
        if (length > 4 && i > 0 && (length - i) % 3 == 0)
            shown.text[out++] = ',';
        shown.text[out++] = digits[i];
    }
    return shown;
}

static struct shown with_unit(double amount, const char *unit)
{
    struct shown shown;
    snprintf(shown.text, sizeof shown.text, amount >= 10 && amount < 1e9 ? "%.0f %s" : "%.2g %s", amount,
             unit);
    return shown;
}

struct shown show_duration(double seconds)
{
    if (seconds > 0 && seconds < 0.1)
        return with_unit(seconds * 1000, "ms");
    if (seconds < 120)
        return with_unit(seconds, "s");
    if (seconds < 2 * 3600)
        return with_unit(seconds / 60, "min");
    if (seconds < 48 * 3600)
        return with_unit(seconds / 3600, "h");
    return with_unit(seconds / 86400, "days");
}

struct shown show_bytes(double bytes)
{
    double mebibytes = bytes / (1024 * 1024);
    if (mebibytes < 1024)
        return with_unit(mebibytes, "MiB");
    struct shown shown;
    snprintf(shown.text, sizeof shown.text, "%.30s GiB", show_value(mebibytes / 1024).text);
    return shown;
}

size_t edit_distance(const char *a, const char *b)
{
    size_t width = strlen(b);
    size_t *row = xcalloc(width + 1, sizeof *row);
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (size_t i = 0; a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            size_t replace = diagonal + (to_lower(a[i]) != to_lower(b[j - 1]));
            size_t shift = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = replace < shift ? replace : shift;
        }
    }
    size_t distance = row[width];
    free(row);
    return distance;
}
