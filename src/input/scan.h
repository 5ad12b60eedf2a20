/* The two searches that see every byte of a log, 16 at a time with the compiler's portable vectors. */
#pragma once

#include <string.h>

#include "trainvet/base.h"

typedef unsigned char byte_vector __attribute__((vector_size(16)));
typedef uint64_t word_vector __attribute__((vector_size(16)));

static inline bool is_control(char c)
{
    return ((unsigned char)c < ' ' && c != '\t') || c == '\177';
}

static inline byte_vector load_vector(const char *at)
{
    byte_vector bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* The index in memory of the first byte of `word` that is not zero. */
static inline int first_set_byte(uint64_t word)
{
    return (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? __builtin_ctzll(word) : __builtin_clzll(word)) / 8;
}

/* The second byte of U+00A0, which text copied from a web page has in place of some spaces. */
#define NO_BREAK_SPACE_END '\xa0'

/* The first control byte other than a tab, or NO_BREAK_SPACE_END, or `end`. */
static inline const char *find_control(const char *at, const char *end)
{
    for (; (size_t)(end - at) >= sizeof(byte_vector); at += sizeof(byte_vector)) {
        byte_vector bytes = load_vector(at);
        word_vector found = (word_vector)(((bytes < ' ') ^ (bytes == '\t')) | (bytes == '\177') |
                                          (bytes == (unsigned char)NO_BREAK_SPACE_END));
        if (found[0] | found[1])
            return found[0] ? at + first_set_byte(found[0]) : at + 8 + first_set_byte(found[1]);
    }
    while (at < end && !is_control(*at) && *at != NO_BREAK_SPACE_END)
        at++;
    return at;
}

/* The first byte that differs from the one at `at`, or `end`. */
static inline const char *skip_repeats(const char *at, const char *end)
{
    char repeated = *at;
    for (; (size_t)(end - at) >= sizeof(byte_vector); at += sizeof(byte_vector)) {
        word_vector other = (word_vector)(load_vector(at) ^ (unsigned char)repeated);
        if (other[0] | other[1])
            break;
    }
    while (at < end && *at == repeated)
        at++;
    return at;
}
