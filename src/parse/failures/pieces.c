#include "parse/failures/pieces.h"

#include <stdlib.h>
#include <string.h>

#include "parse/failures/reader.h"

static const char RANK_TAG[] = "[rank";
static const char UNTAGGED_LOG[] = "[E ProcessGroupNCCL"; /* before torch 2.2 */

/* The length of the "[rank3]:" that the text starts with, or 0. */
static size_t tag_length(struct span text)
{
    if (!span_starts(text, RANK_TAG))
        return 0;
    size_t end = strlen(RANK_TAG);
    while (end < text.length && end < strlen(RANK_TAG) + RANK_DIGITS && is_digit(text.start[end]))
        end++;
    return end > strlen(RANK_TAG) && span_starts(rest_from(text, text.start + end), "]:") ? end + 2 : 0;
}

/* Cuts the piece's text where another line begins, and returns that line. */
static struct span cut(struct line *piece)
{
    struct span text = piece->text;
    const char *end = text.start + text.length;
    for (const char *at = text.start; (at = memchr(at, '[', (size_t)(end - at))) != NULL; at++) {
        struct span rest = rest_from(text, at);
        size_t offset = (size_t)(at - text.start);
        bool is_quoted = offset >= 2 && memcmp(at - 2, "\\n", 2) == 0;
        if (!is_quoted && (tag_length(rest) > 0 || (offset > 0 && span_starts(rest, UNTAGGED_LOG)))) {
            piece->text.length = offset;
            return rest;
        }
    }
    return (struct span){end, 0};
}

struct span first_piece(const struct line *line, struct line *piece)
{
    *piece = *line;
    return cut(piece);
}

struct span next_piece(struct span rest, struct line *piece)
{
    size_t tag = tag_length(rest);
    if (tag > 0) {
        if (piece->rank_source == RANK_FROM_GLOBAL)
            piece->local_rank = NO_RANK;
        piece->rank = (int)strtol(rest.start + strlen(RANK_TAG), NULL, 10);
        piece->rank_source = RANK_FROM_GLOBAL;
        tag += tag < rest.length && rest.start[tag] == ' ';
    }
    piece->text = rest_from(rest, rest.start + tag);
    struct span after = cut(piece);
    piece->raw = (struct span){rest.start, rest.length - after.length};
    return after;
}
