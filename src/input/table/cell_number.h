/* Numbers as spreadsheets and Python's str() spell them in a cell. */
#pragma once

#include "trainvet/parser.h"

enum decimal_mark {
    DECIMAL_UNKNOWN,
    DECIMAL_POINT,
    DECIMAL_COMMA,
};

/* The mark that `text` proves: 0,52 and 1.234,5 prove a comma, and 1,234 proves nothing. */
enum decimal_mark decimal_mark_of(struct span text);
/* Like 1,234: a number with either mark, and not the same one. */
bool is_ambiguous_number(struct span text);

/*
 * Reads 0,52 or 1 234.5 or 52% or tensor(0.52, device='cuda:0'), and rewrites `text` in place as the plain
 * number. The cell is not present, and `text` is unchanged, if it is no number.
 */
struct cell read_spelled_number(char *text, size_t length, enum decimal_mark mark);
/* The 5 of "5/100"; absent for any other text. */
struct cell count_before_slash(struct span text);
