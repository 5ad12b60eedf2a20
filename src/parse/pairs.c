/* The one scanner of names and numbers, which every format shares. */
#include <string.h>

#include "parse/draft.h"

int draft_slot(const struct draft *draft, struct span part)
{
    for (size_t i = 0; i < part.length; i++)
        if (is_token(part.start[i]))
            return draft->slots[part.start + i - draft->text];
    return NO_SLOT;
}

void draft_strike(struct draft *draft, struct span part)
{
    if (part.length > 0)
        memset(draft->text + (part.start - draft->text), '|', part.length);
}

struct scan {
    struct draft *draft;
    struct counter unnamed[2]; /* `[3][50/7330]` */
    size_t unnamed_count;
    struct span subject;  /* the "loss" of `loss at step 7: 0.5`, waiting for its value */
    bool is_mid_sentence; /* after the number in `accuracy on the 500 test images: 0.9` */
    bool lists_losses;    /* after a heading such as `Losses:` */
    bool has_phase;       /* after the `Val:` of `Train: loss 0.4 | Val: loss 0.5` */
    enum phase phase;
};

/* A number with what belongs to it on the right. */
struct value {
    const char *token;
    const char *total; /* the token after `/` or " of " */
    const char *end;
};

static int slot_of(const struct scan *scan, const char *token)
{
    return token ? scan->draft->slots[token - scan->draft->text] : NO_SLOT;
}

static const char *skip_space(const char *p)
{
    return p + (*p == ' ');
}

static struct span rest_from(const struct scan *scan, const char *p)
{
    return (struct span){p, (size_t)(scan->draft->text + scan->draft->length - p)};
}

static struct value value_at(const char *token)
{
    struct value value = {token, NULL, token + 1};
    const char *p = skip_space(token + 1);
    if (*p == '/' || strncmp(p, "of ", 3) == 0)
        p = skip_space(p + (*p == '/' ? 1 : 3));
    else
        return value;
    if (*p == TOKEN_WHOLE)
        value = (struct value){token, p, p + 1};
    return value;
}

static void pass_over(struct scan *scan, struct span text)
{
    struct draft *draft = scan->draft;
    struct words words = words_of(text);
    if (words.count == 0)
        return;
    if (words_end(&words, "loss|losses|") && draft->plan->field_count == 0)
        scan->lists_losses = true;
    if (draft->plan->field_count > 0 && words.count <= 2 && phase_named(&words, &scan->phase))
        scan->has_phase = true;
    if (draft->plan->field_count > 0 || plan_has_counter(draft->plan))
        draft->stray_words += words.count;
    if (draft->plan->field_count == 0) {
        text_add(&draft->heading, text.start, text.length);
        text_add(&draft->heading, " ", 1);
    }
}

/* The "train loss" of `train loss for epoch`; empty if the name is not of that form. */
static struct span subject_of(struct span name)
{
    static const char *const links[] = {" at ", " after ", " for ", " in ", " on ", " of ", " from "};
    if (!memchr(name.start, ' ', name.length))
        return (struct span){0};
    struct span subject = name;
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        const char *link = memmem(subject.start, subject.length, links[i], strlen(links[i]));
        subject.length = link ? (size_t)(link - name.start) : subject.length;
    }
    if (subject.length == name.length)
        return (struct span){0};
    struct words words = words_of(subject);
    return is_judged(meaning_of(&words, (struct span){0}).role) ? subject : (struct span){0};
}

static bool take_counter(struct scan *scan, struct label label, struct value value)
{
    struct plan *plan = scan->draft->plan;
    struct counter counter = {slot_of(scan, value.token), slot_of(scan, value.total)};
    if (span_is(label.name, "to") && scan->subject.length > 0 && plan->step.slot == counter.slot - 1) {
        plan->step = counter; /* `loss from batch 1 to 50` */
        return true;
    }
    if (label.name.length == 0)
        return false;
    struct span counted = label.name;
    struct span subject = subject_of(label.name);
    if (subject.length > 0) {
        const char *space = memrchr(counted.start, ' ', counted.length);
        counted = (struct span){space + 1, (size_t)(counted.start + counted.length - space - 1)};
    }
    struct words words = words_of(counted);
    enum counter_kind kind = counter_named(&words);
    bool fits = *value.token == TOKEN_WHOLE ||
                (kind == COUNTER_EPOCH && *value.token == TOKEN_DECIMAL &&
                 !memchr(counted.start, '_', counted.length)) ||
                words_are(&words, "progress or epoch|");
    if (kind == COUNTER_NONE || !fits ||
        (kind != COUNTER_RANK && unit_length(rest_from(scan, value.end)) > 1))
        return false;
    scan->subject = subject.length > 0 ? subject : scan->subject;
    pass_over(scan, (struct span){label.dropped.start, label.dropped.length + label.name.length});
    scan->draft->names_counter |= kind != COUNTER_RANK;
    scan->draft->settings += words_are(&words, "epochs|") && !value.total;
    if (words_are(&words, "epoch iter|epoch step|") && value.total) {
        plan_offer_counter(plan, COUNTER_EPOCH, (struct counter){counter.slot, NO_SLOT}, counted);
        counter = (struct counter){counter.total_slot, NO_SLOT};
    }
    plan_offer_counter(plan, kind, counter, counted);
    return true;
}

/* `第3轮` and `3epoch:`, where the name follows the number. */
static const char *take_counter_named_after(struct scan *scan, struct span gap, struct value value)
{
    bool is_ordinal = span_has(gap, "第");
    struct span name = {is_ordinal ? skip_space(value.end) : value.end, 0};
    if (is_ordinal && span_starts(rest_from(scan, name.start), "个"))
        name.start = skip_space(name.start + strlen("个"));
    while (is_letter(name.start[name.length]))
        name.length++;
    if (name.length == 0 && is_ordinal && strnlen(name.start, strlen("轮")) == strlen("轮"))
        name.length = strlen("轮");
    struct words words = words_of(name);
    enum counter_kind kind = counter_named(&words);
    if (*value.token != TOKEN_WHOLE || kind == COUNTER_NONE ||
        (!is_ordinal && name.start[name.length] != ':'))
        return NULL;
    scan->draft->names_counter = true;
    plan_offer_counter(scan->draft->plan, kind,
                       (struct counter){slot_of(scan, value.token), slot_of(scan, value.total)}, name);
    return name.start + name.length;
}

/* `loss: 2.30 [6400/60000]` */
static bool closes_line(const struct scan *scan, struct label label, struct value value)
{
    return value.total && label.name.length == 0 && label.opener != '(' && !label.is_explicit &&
           scan->draft->plan->step.slot == NO_SLOT && scan->unnamed_count == 0 &&
           value.end[label.opener && *value.end == ']'] == '\0';
}

/* Counters are known by their brackets, or by opening the line: `[3][50/7330]`, `[1, 200]`, `120: loss`. */
static bool take_unnamed_counter(struct scan *scan, struct label label, struct value value)
{
    const struct draft *draft = scan->draft;
    if (*value.token != TOKEN_WHOLE || scan->unnamed_count == 2 || *value.end == '%' ||
        (draft->plan->field_count > 0 && !closes_line(scan, label, value)))
        return false;
    char next = *skip_space(value.end);
    struct words words = words_of(label.name);
    enum phase phase;
    bool after_phase = words.count == 1 && phase_named(&words, &phase);
    bool bracketed = label.opener == '[' || (label.opener == '(' && value.total) ||
                     (scan->unnamed_count == 1 && (next == ']' || next == '|'));
    bool opens_line = value.token == draft->text &&
                      ((next && strchr(":|,[", next)) || (is_letter(next) && *value.end == ' '));
    bool after_file = value.token[-1] == '[' && /* the process of `train.py[812]` and `train.py:88[812]` */
                      (is_word_byte(value.token[-2]) || (is_token(value.token[-2]) && !value.total));
    bool is_bare = label.name.length == 0 || (label.opener && !label.is_explicit);
    if (!(after_phase && (next == '[' || bracketed || value.total)) &&
        !(is_bare && !after_file && (bracketed || opens_line || value.total)))
        return false;
    pass_over(scan, (struct span){label.dropped.start, label.dropped.length + label.name.length});
    scan->unnamed[scan->unnamed_count++] =
        (struct counter){slot_of(scan, value.token), slot_of(scan, value.total)};
    return true;
}

static void place_unnamed_counters(const struct scan *scan)
{
    struct plan *plan = scan->draft->plan;
    if (scan->unnamed_count == 0)
        return;
    if (plan->epoch.slot == NO_SLOT && (scan->unnamed_count == 2 || plan->step.slot > scan->unnamed[0].slot))
        plan_offer_counter(plan, COUNTER_EPOCH, scan->unnamed[0], span_of("["));
    struct counter last = scan->unnamed[scan->unnamed_count - 1];
    if (last.slot != plan->epoch.slot)
        plan_offer_counter(plan, COUNTER_BATCH, last, span_of("["));
}

/* A word after a blank may be the next name instead: `0.5 G loss: 0.3`, `0.5 tok/s: 900`. */
static struct span unit_after(const struct scan *scan, const char *end, struct label label)
{
    const char *start = skip_space(end);
    if (*start == '(' && is_letter(start[1])) {
        struct span inside = {start + 1, unit_length(rest_from(scan, start + 1))};
        return inside.start[inside.length] == ')' ? inside : (struct span){0};
    }
    struct span unit = {start, unit_length(rest_from(scan, start))};
    const char *next = skip_space(start + unit.length);
    if (unit.length == 0 || start == end || *start == '%')
        return unit;
    bool is_name =
        *next == ':' || *next == '=' || (is_number(*next) && !label.is_explicit && label.name.length > 0);
    if (is_letter(*next) && (unit.length == 1 || span_is(unit, "min"))) {
        struct words words = words_of(label.name);
        is_name = !words_have(&words, "time|cost|mem|memory|elapsed|");
    }
    return is_name ? (struct span){0} : unit;
}

/* `820/1000 (82%)` and `2660/10042=0.2649` give their share. */
static bool resolve_fraction(struct value *value)
{
    const char *p = skip_space(value->end);
    if (*p != '=' && *p != '(')
        return false;
    p = skip_space(p + 1);
    if (!is_number(*p))
        return false;
    *value = (struct value){p, NULL, p + 1};
    return true;
}

static bool is_part_of_something_else(const struct scan *scan, struct label label, struct value value,
                                      const char *end)
{
    const char *next = skip_space(end);
    bool is_whole = *value.token == TOKEN_WHOLE;
    if (is_whole && (is_word_byte(*end) || (!label.is_explicit && (*next == ':' || *next == '='))))
        return true;
    bool starts_pair = *end == '/' && *value.token == TOKEN_DECIMAL && end[1] == TOKEN_DECIMAL;
    if (((*end == '-' || *end == '/') && is_token(end[1]) && !starts_pair) || *end == '_' ||
        (*end == '.' && is_letter(end[1]) && is_whole))
        return true;
    bool in_list = label.opener && *end == ',' && is_number(*skip_space(end + 1));
    bool in_row = *end == ' ' && is_number(*next) && is_number(*skip_space(next + 1));
    if (!in_list && !in_row)
        return false;
    struct words words = words_of(label.name);
    return meaning_of(&words, unit_after(scan, end, label)).role != ROLE_LEARNING_RATE;
}

static const char *take_bracket(struct scan *scan, struct field *field, const char *end)
{
    const char *open = skip_space(end);
    if (*open != '(')
        return end;
    const char *token = skip_space(open + 1);
    if (!is_number(*token))
        return end;
    const char *close = token + 1 + unit_length(rest_from(scan, token + 1));
    if (*close == ')' || *close == ',')
        field->bracket_slot = slot_of(scan, token);
    return *close == ')' ? close + 1 : end;
}

/* Returns the end of what belongs to the number, or NULL if it is not a field. */
static const char *take_field(struct scan *scan, struct label label, struct value value)
{
    struct draft *draft = scan->draft;
    if (value.total && !resolve_fraction(&value))
        return NULL;
    if ((label.name.length == 0 || scan->is_mid_sentence) && label.is_explicit && scan->subject.length > 0) {
        label.name = scan->subject;
        scan->lists_losses = false;
    }
    scan->subject = (struct span){0};
    struct span unit = unit_after(scan, value.end, label);
    const char *end = unit.length ? unit.start + unit.length : value.end;
    const char *next = skip_space(end);
    if (*value.token == TOKEN_WHOLE && unit.length > 0 && is_number(*next) && is_letter(next[1]))
        return next + 1 + unit_length(rest_from(scan, next + 1)); /* `4m 51s` is a clock */
    if (label.name.length == 0 && unit.length > 0 && memchr(unit.start, '/', unit.length))
        label = (struct label){.name = unit, .dropped = label.dropped}; /* `1.8 sec/step` */
    if (label.name.length == 0 || label.is_prose || (label.opener == '(' && !label.is_explicit) ||
        is_path(label.name) || is_part_of_something_else(scan, label, value, end))
        return NULL;

    struct words words = words_of(label.name);
    enum counter_kind kind = counter_named(&words);
    if (names_nothing(&words) || kind == COUNTER_GLOBAL_STEP ||
        (kind != COUNTER_NONE && *value.token == TOKEN_WHOLE))
        return end;
    draft->settings += names_setting(&words);
    struct meaning meaning = meaning_of(&words, unit);
    if (words_are(&words, "total|") && *value.token == TOKEN_WHOLE && !scan->lists_losses)
        return NULL;
    bool is_known = meaning.role != ROLE_OTHER || meaning.traits;
    bool is_whole = *value.token == TOKEN_WHOLE;
    if (is_whole && !is_known &&
        (!label.is_explicit || (draft->plan->field_count == 0 && !plan_has_counter(draft->plan))))
        return NULL;

    pass_over(scan, label.dropped);
    struct field *field = plan_add_field(draft->plan, label.name, unit, slot_of(scan, value.token));
    field->is_whole = is_whole;
    field->is_loose = !label.is_explicit;
    field->ends_line = *value.end == '\0';
    if (scan->has_phase && !field->phase_stated) {
        field->phase = scan->phase;
        field->phase_stated = true;
    }
    /* In `loss[loss=0.4, over 7120.0 frames]` the heading does not cover what follows. */
    scan->lists_losses &= draft->plan->field_count > 1 || !(meaning.traits & TRAIT_TOTAL);
    if (scan->lists_losses && !is_known && !is_whole)
        field->meaning.role = ROLE_LOSS;
    if (draft->plan->field_count > 1 && names_only_phase(&words) && is_judged(field[-1].meaning.role))
        field->meaning = field[-1].meaning; /* `loss train 0.4 valid 0.5` */
    return take_bracket(scan, field, end);
}

/* What follows a value inside `tensor(0.4, device='cuda:0', grad_fn=<Add>)` is not a pair. */
static const char *skip_tensor_details(const char *p)
{
    const char *q = p + strspn(p, ".]");
    if (strncmp(q, ", device=", 9) != 0 && strncmp(q, ", grad_fn=", 10) != 0 &&
        strncmp(q, ", dtype=", 8) != 0 && strncmp(q, ", shape=", 8) != 0 &&
        strncmp(q, ", requires_grad=", 16) != 0)
        return p;
    for (int depth = 1; *q; q++) {
        depth += (*q == '(') - (*q == ')');
        if (depth == 0)
            return q + 1;
    }
    return q;
}

static const char *take_number(struct scan *scan, struct span gap)
{
    struct label label = label_before(gap);
    struct value value = value_at(gap.start + gap.length);
    if (take_counter(scan, label, value))
        return value.end;
    const char *end = take_counter_named_after(scan, gap, value);
    if (end)
        return end;
    if (take_unnamed_counter(scan, label, value))
        return value.end;
    if (*value.token == TOKEN_WHOLE && !label.is_explicit && subject_of(label.name).length > 0) {
        scan->subject = subject_of(label.name);
        scan->is_mid_sentence = true;
        return value.end;
    }
    end = take_field(scan, label, value);
    if (end)
        return skip_tensor_details(end);
    pass_over(scan, gap);
    return value.end + unit_length(rest_from(scan, value.end)); /* the `s` of `0.4s loss: 0.1` */
}

void scan_pairs(struct draft *draft)
{
    struct scan scan = {.draft = draft};
    const char *gap = draft->text;
    for (const char *p = gap; *p;) {
        if (!is_token(*p)) {
            p++;
            continue;
        }
        struct span before = {gap, (size_t)(p - gap)};
        if (is_number(*p)) {
            gap = p = take_number(&scan, before);
        } else {
            pass_over(&scan, label_before(before).dropped);
            gap = ++p;
        }
    }
    struct span rest = rest_from(&scan, gap);
    if (rest.length > 0 && rest.start[rest.length - 1] == ':')
        draft->dangling = label_before(rest).name;
    pass_over(&scan, rest);
    place_unnamed_counters(&scan);
}
