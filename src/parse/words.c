/* Splits a name into words and looks them up in lists. */
#include <string.h>

#include "parse/names.h"

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

/* `CELoss` and `lossScale` are two words each, `top1` is `top 1`; `mAP`, `mIoU` and `GiB` are one. */
static bool splits_before(struct span name, size_t i)
{
    const char *p = name.start + i;
    if (is_digit(p[-1]) != is_digit(p[0]) || ((p[-1] ^ p[0]) & 0x80))
        return true;
    return is_upper(p[0]) && i + 1 < name.length && is_lower(p[1]) &&
           !(i + 2 < name.length && is_upper(p[2]) && is_letter(p[-1]));
}

struct words words_of(struct span name)
{
    struct words words = {.text = " "};
    size_t length = 1;
    bool inside = false;
    for (size_t i = 0; i < name.length && length + 4 < sizeof words.text; i++) {
        char c = name.start[i];
        bool belongs = is_letter(c) || is_digit(c) || (c & 0x80);
        if (inside && (!belongs || splits_before(name, i))) {
            words.text[length++] = ' ';
            inside = false;
        }
        if (!belongs)
            continue;
        if (!inside) {
            words.count++;
        }
        words.text[length++] = to_lower(c);
        inside = true;
    }
    if (inside)
        words.text[length] = ' ';
    return words;
}

/* Whether the words at `text` start with an entry of `list`, which `must_end` them or be `one_word`. */
static bool listed(const char *text, const char *list, bool must_end, bool one_word)
{
    /* Every entry that can match starts with these bytes, and strstr() skips the rest quickly. */
    char start[] = {text[0], text[0] && text[1] != ' ' ? text[1] : '\0', '\0'};
    for (const char *entry = list; start[0] && (entry = strstr(entry, start)); entry++) {
        if (entry > list && entry[-1] != '|')
            continue;
        size_t i = 0;
        while (entry[i] == text[i] && !(one_word && text[i] == ' '))
            i++;
        if (entry[i] == '|' && text[i] == ' ' && (!must_end || !text[i + 1]))
            return true;
    }
    return false;
}

static const char *next_word(const char *word)
{
    while (*word++ != ' ')
        ;
    return word;
}

static bool any_listed(const struct words *words, const char *list, bool must_end)
{
    for (const char *word = words->text + 1; *word; word = next_word(word))
        if (listed(word, list, must_end, false))
            return true;
    return false;
}

bool words_have(const struct words *words, const char *list)
{
    return any_listed(words, list, false);
}

bool words_end(const struct words *words, const char *list)
{
    return any_listed(words, list, true);
}

bool words_are(const struct words *words, const char *list)
{
    return listed(words->text + 1, list, true, false);
}

bool words_within(const struct words *words, const char *list)
{
    for (const char *word = words->text + 1; *word; word = next_word(word))
        if (!is_digit(*word) && !listed(word, list, false, true))
            return false;
    return true;
}
