/* The two searches that see every byte of a log, 16 at a time with the compiler's portable vectors. */
#pragma once

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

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

/* The index of the first byte of a comparison's result that is set, or 16. */
static inline int first_set_byte(byte_vector bytes)
{
#ifdef __SSE2__
    return __builtin_ctz((unsigned)_mm_movemask_epi8((__m128i)bytes) | 1U << sizeof bytes);
#else
    word_vector words = (word_vector)bytes;
    uint64_t word = words[0] ? words[0] : words[1];
    int bit = !word                                       ? 64
              : __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? __builtin_ctzll(word)
                                                          : __builtin_clzll(word);
    return (words[0] ? 0 : 8) + bit / 8;
#endif
}

/* The second byte of U+00A0, which text copied from a web page has in place of some spaces. */
#define NO_BREAK_SPACE_END '\xa0'

/* The first control byte other than a tab, or NO_BREAK_SPACE_END, or `end`. */
static inline const char *find_control(const char *at, const char *end)
{
    for (; (size_t)(end - at) >= sizeof(byte_vector); at += sizeof(byte_vector)) {
        byte_vector bytes = load_vector(at);
        int first = first_set_byte((byte_vector)(((bytes <= 31) ^ (bytes == '\t')) | (bytes == '\177') |
                                                 (bytes == (unsigned char)NO_BREAK_SPACE_END)));
        if (first < (int)sizeof bytes)
            return at + first;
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
