#include "parse/failures/quote.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "trainvet/text.h"

enum {
    LEAST_TOKEN = 16, /* characters after a vendor's prefix */
    LOOK_AHEAD = 256, /* enough to see the whole of a secret that the cut would split */
};

static bool is_word(char c)
{
    return is_letter(c) || is_digit(c) || c == '_' || c == '-';
}

static bool ends_with(struct span word, const char *ending)
{
    size_t length = strlen(ending);
    return word.length >= length && strncasecmp(word.start + word.length - length, ending, length) == 0;
}

static bool names_secret(struct span word)
{
    static const char *const endings[] = {"token",      "secret",      "password",  "passwd",
                                          "_pass",      "apikey",      "_key",      "-key",
                                          "credential", "credentials", "signature", "authorization"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (ends_with(word, endings[i]))
            return true;
    /* A plain key is a dict's, unless what follows is long and has digits. */
    const char *value = word.start + word.length + strspn(word.start + word.length, "'\" =:");
    size_t length = strcspn(value, "'\" .,/");
    return span_is(word, "sig") ||
           (span_is(word, "key") && length >= LEAST_TOKEN && strcspn(value, "0123456789") < length);
}

/* The tokens of Hugging Face, OpenAI, GitHub, GitLab, Slack, AWS, Google and W&B, and any JWT. */
static bool is_token(struct span word)
{
    static const char *const prefixes[] = {"hf_",   "sk-",   "ghp_", "gho_", "ghs_", "github_pat_", "glpat-",
                                           "xoxb-", "xoxp-", "AKIA", "ASIA", "AIza", "wandb_v1_",   "eyJ"};
    bool has_capital = false;
    for (size_t i = 0; word.length > LEAST_TOKEN && i < word.length; i++)
        has_capital |= word.start[i] != to_lower(word.start[i]);
    for (size_t i = 0; has_capital && i < COUNT_OF(prefixes); i++)
        if (span_starts(word, prefixes[i]) && word.length >= strlen(prefixes[i]) + LEAST_TOKEN)
            return true;
    return false;
}

/* Where the value starts in `token=x`, `'token': 'x'`, `--token x` and `Bearer x`; NULL if none follows. */
static const char *secret_after(struct span word)
{
    const char *end = word.start + word.length;
    bool is_scheme = span_is(word, "Bearer") || span_is(word, "Basic");

    const char *value = end + strspn(end, "\\'\" =:,");
    size_t gap = (size_t)(value - end);
    bool assigned = memchr(end, '=', gap) || memchr(end, ':', gap);
    if (gap == 0 || !(is_scheme || ((assigned || word.start[0] == '-') && names_secret(word))))
        return NULL;
    if (span_is(word, "Basic") && strcspn(value, " ") < LEAST_TOKEN)
        return NULL;
    return strncmp(value, "Bearer ", 7) == 0 || strncmp(value, "Basic ", 6) == 0 ? strchr(value, ' ') + 1
                                                                                 : value;
}

static bool is_quoted(const char *value)
{
    return value[-1] == '\'' || value[-1] == '"';
}

static size_t value_length(const char *value)
{
    return strcspn(value, is_quoted(value) ? "'\"" : " '\",&)]}");
}

/* The length of `user:password` after `://`, or 0. */
static size_t login_length(const char *authority)
{
    size_t length = strcspn(authority, "@/ ");
    return authority[length] == '@' ? length : 0;
}

static void cut_environment(char *text)
{
    static const char *const openings[] = {"environ({", "env {'", "env={'", "'env': {", "environ={"};
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        char *dump = strstr(text, openings[i]);
        if (dump)
            memcpy(dump, "...", 4);
    }
    /* Any dict whose first key is in capitals, as a variable's name is. */
    for (char *dump = strstr(text, "{'"); dump; dump = strstr(dump + 1, "{'")) {
        size_t name = strspn(dump + 2, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
        if (name > 0 && !is_digit(dump[2]) && strncmp(dump + 2 + name, "': '", 4) == 0)
            memcpy(dump, "...", 4);
    }
}

static char *masked(const char *text, bool is_code)
{
    struct text out = {0};
    const char *copied = text;
    for (const char *at = text; *at;) {
        struct span word = {at, 0};
        while (is_word(at[word.length]))
            word.length++;
        at += word.length ? word.length : 1;
        struct span secret = {0};
        if (word.length == 0)
            continue;
        if (is_token(word))
            secret = (struct span){word.start, strcspn(word.start, " '\",&)]}")};
        else if (strncmp(at, "://", 3) == 0)
            secret = (struct span){at + 3, login_length(at + 3)};
        else if ((secret.start = secret_after(word)) != NULL && (!is_code || is_quoted(secret.start)))
            secret.length = value_length(secret.start);
        if (secret.length > 0) {
            text_add(&out, copied, (size_t)(secret.start - copied));
            text_add(&out, "***", 3);
            copied = at = secret.start + secret.length;
        }
    }
    text_add(&out, copied, strlen(copied));
    return text_take(&out);
}

static char *make_safe(struct span text, size_t limit, bool is_code)
{
    while (text.length > 0 && (text.start[0] == ' ' || text.start[0] == '\t'))
        text = (struct span){text.start + 1, text.length - 1};
    while (text.length > 0 && text.start[text.length - 1] == ' ')
        text.length--;
    char *clean = clean_copy(text, limit + LOOK_AHEAD);
    cut_environment(clean);
    char *safe = masked(clean, is_code);
    free(clean);
    if (strlen(safe) <= limit)
        return safe;
    char *cut = clean_copy(span_of(safe), limit);
    free(safe);
    return cut;
}

char *quotable(struct span text, size_t limit)
{
    return make_safe(text, limit, false);
}

char *quotable_code(struct span text, size_t limit)
{
    return make_safe(text, limit, true);
}
