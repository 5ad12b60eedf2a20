#include "parse/signature.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    GRAM = 4,
    SLOT_BITS = 12,
};

struct entry {
    const struct signature *signature;
    size_t keyword_length;
    uint16_t next; /* the next entry in the same slot, plus 1 */
    bool hit;      /* its keyword is in the text being matched */
    struct regex *regex;
};

struct signature_set {
    struct entry *entries;
    size_t count;
    uint16_t slots[1 << SLOT_BITS]; /* by the first bytes of a keyword: an entry's index, plus 1 */
};

static unsigned slot_at(const char *text)
{
    uint32_t gram;
    memcpy(&gram, text, GRAM);
    return ((gram | 0x20202020U) * 0x9e3779b1U) >> (32 - SLOT_BITS);
}

struct signature_set *signature_set_new(const void *rows, size_t count, size_t row_size)
{
    struct signature_set *set = xcalloc(1, sizeof *set);
    set->entries = xcalloc(count, sizeof *set->entries);
    set->count = count;
    for (size_t i = 0; i < count; i++) {
        const struct signature *signature = (const void *)((const char *)rows + i * row_size);
        uint16_t *slot = &set->slots[slot_at(signature->keyword)];
        set->entries[i] = (struct entry){signature, strlen(signature->keyword), *slot, false, NULL};
        *slot = (uint16_t)(i + 1);
    }
    return set;
}

void signature_set_free(struct signature_set *set)
{
    if (!set)
        return;
    for (size_t i = 0; i < set->count; i++)
        regex_free(set->entries[i].regex);
    free(set->entries);
    free(set);
}

/* Marks the entries whose keyword occurs, or with `mark` false stops at the first. */
static bool find_keywords(const struct signature_set *set, struct span text, bool mark)
{
    bool found = false;
    for (size_t i = 0; i + GRAM <= text.length; i++) {
        for (unsigned link = set->slots[slot_at(text.start + i)]; link; link = set->entries[link - 1].next) {
            struct entry *entry = &set->entries[link - 1];
            if (entry->keyword_length > text.length - i ||
                strncasecmp(text.start + i, entry->signature->keyword, entry->keyword_length) != 0)
                continue;
            if (!mark)
                return true;
            found = entry->hit = true;
        }
    }
    return found;
}

bool signature_set_wants(const struct signature_set *set, struct span text)
{
    return find_keywords(set, text, false);
}

bool signature_next(struct signature_set *set, struct span text, struct signature_match *match)
{
    if (match->next_row == 0) {
        for (size_t i = 0; i < set->count; i++)
            set->entries[i].hit = false;
        if (!find_keywords(set, text, true))
            return false;
    }
    while (match->next_row < set->count) {
        struct entry *entry = &set->entries[match->next_row++];
        if (!entry->hit)
            continue;
        if (!entry->regex)
            entry->regex = regex_builtin(entry->signature->pattern);
        if (regex_find(entry->regex, text)) {
            match->row = entry->signature;
            match->regex = entry->regex;
            return true;
        }
    }
    return false;
}
