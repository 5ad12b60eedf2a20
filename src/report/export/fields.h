/* The text of single fields. This runs for every point, so it keeps clear of printf() where it can. */
#pragma once

#include <stdio.h>
#include <string.h>

#include "trainvet/text.h"

enum {
    NUMBER_BYTES = 32 /* no number is written longer */
};

/* Returns where the next `length` bytes may be written; text_written() takes in those that were. */
static inline char *text_room(struct text *text, size_t length)
{
    if (text->length + length >= text->capacity) {
        text->capacity = 2 * (text->length + length) + 1;
        text->data = xrealloc(text->data, text->capacity);
    }
    return text->data + text->length;
}

static inline void text_written(struct text *text, char *end)
{
    text->length = (size_t)(end - text->data);
    *end = '\0';
}

static inline char *put_bytes(char *at, const char *bytes, size_t length)
{
    memcpy(at, bytes, length);
    return at + length;
}

static inline char *put_string(char *at, const char *string)
{
    return put_bytes(at, string, strlen(string));
}

char *put_integer(char *at, int64_t value);
/* The fewest digits that read back as the finite `value`. */
char *put_real(char *at, double value);
/* To the microsecond. */
char *put_seconds(char *at, double seconds);

/* `printed` if every CSV and JSON reader takes it as it is; else `value` spelled anew in `spare`. */
struct span value_text(double value, struct span printed, bool json, char spare[NUMBER_BYTES]);

/* `string` as a field that stays text, also in a spreadsheet; empty for NULL. The caller frees it. */
char *string_field(const char *string, bool json);

/* Writes `text` to `out` and empties it, once it holds `least` bytes. */
void drain(struct text *text, FILE *out, size_t least);
