/*
 * Splits a line into its skeleton, which repeats from line to line, and its tokens, which vary.
 *
 *     Epoch [3][ 50/7330]   eta: 9:10:11, stage_0_acc: 91.2
 *     Epoch [I][ I/I] eta: C, stage_0_acc: F
 *
 * Digits inside a name stay in the skeleton, and any run of blanks is one space.
 */
#pragma once

#include "parse/number.h"
#include "trainvet/text.h"

/* A token's kind is also the byte that stands for it in a skeleton. */
enum token_kind {
    TOKEN_NONE,
    TOKEN_WHOLE,
    TOKEN_DECIMAL,
    TOKEN_NAN,
    TOKEN_INFINITY,
    TOKEN_CLOCK,  /* 9:10:11 or 10:11, in seconds */
    TOKEN_BAR,    /* the drawn part of a progress bar, or a ruled line */
    TOKEN_OPAQUE, /* a version, an address or hex */
};

/* The same, for patterns that match skeletons. */
#define WHOLE "\\x01"
#define NUMBER "[\\x01-\\x04]"
#define CLOCK "\\x05"
#define BAR "\\x06"

enum {
    MAX_TOKENS = 8192
};

struct token {
    double value;
    const char *start;
    uint32_t length;
    int32_t exponent; /* of a number's last digit */
};

static inline bool is_token(char c)
{
    return c >= TOKEN_WHOLE && c <= TOKEN_OPAQUE;
}

static inline bool is_number(char c)
{
    return c >= TOKEN_WHOLE && c <= TOKEN_INFINITY;
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool is_word_byte(char c)
{
    return is_letter(c) || is_digit(c) || c == '_';
}

static inline bool is_top(const char *p)
{
    return to_lower(p[0]) == 't' && to_lower(p[1]) == 'o' && to_lower(p[2]) == 'p';
}

/* Everything but a plain unsigned number. */
enum token_kind token_scan_rare(const char *p, char before, struct token *token);

/* Reads the token at `p`, if one starts there. `before` is the byte before it, or a space. */
static inline enum token_kind token_scan(const char *p, char before, struct token *token)
{
    if (is_digit(*p)) {
        struct number number;
        const char *end = number_scan(p, &number);
        bool goes_on = ((*end == ':' || *end == '.') && is_digit(end[1])) || *end == 'x';
        if (!goes_on) {
            *token = (struct token){number.value, p, (uint32_t)(end - p), number.exponent};
            return number.is_whole ? TOKEN_WHOLE : TOKEN_DECIMAL;
        }
    }
    return token_scan_rare(p, before, token);
}

/* Replaces `skeleton` and fills at most MAX_TOKENS `tokens`. Returns how many the line has. */
size_t tokenise(struct span line, struct text *skeleton, struct token *tokens);
