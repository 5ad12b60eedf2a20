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
    struct span subject; /* the "loss" of `loss at step 7: 0.5`, waiting for its value */
    bool lists_losses;   /* after a heading such as `Losses:` */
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
    if (draft->plan->field_count > 0 || plan_has_counter(draft->plan))
        draft->stray_words += words.count;
    if (draft->plan->field_count == 0) {
        text_add(&draft->heading, text.start, text.length);
        text_add(&draft->heading, " ", 1);
    }
}

static void remember_subject(struct scan *scan, struct span name)
{
    static const char *const links[] = {" at ", " after ", " for ", " in ", " on ", " of ", " from "};
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        const char *link = memmem(name.start, name.length, links[i], strlen(links[i]));
        if (link)
            scan->subject = (struct span){name.start, (size_t)(link - name.start)};
    }
}

static bool take_counter(struct scan *scan, struct label label, struct value value)
{
    struct plan *plan = scan->draft->plan;
    struct counter counter = {slot_of(scan, value.token), slot_of(scan, value.total)};
    if (span_is(label.name, "to") && scan->subject.length > 0 && plan->step.slot == counter.slot - 1) {
        plan->step = counter; /* `loss from batch 1 to 50` */
        return true;
    }
    struct span counted = label.name;
    remember_subject(scan, label.name);
    if (scan->subject.start == label.name.start && scan->subject.length > 0) {
        const char *space = memrchr(counted.start, ' ', counted.length);
        counted = (struct span){space + 1, (size_t)(counted.start + counted.length - space - 1)};
    }
    struct words words = words_of(counted);
    enum counter_kind kind = counter_named(&words);
    bool fits = *value.token == TOKEN_WHOLE || (kind == COUNTER_EPOCH && *value.token == TOKEN_DECIMAL);
    if (kind == COUNTER_NONE || !fits ||
        (kind != COUNTER_RANK && unit_length(rest_from(scan, value.end)) > 1)) {
        scan->subject = (struct span){0};
        return false;
    }
    pass_over(scan, (struct span){label.dropped.start, label.dropped.length + label.name.length});
    plan_offer_counter(plan, kind, counter, counted);
    return true;
}

/* Counters are known by their brackets, or by opening the line: `[3][50/7330]`, `[1, 200]`, `120: loss`. */
static bool take_unnamed_counter(struct scan *scan, struct label label, struct value value)
{
    const struct draft *draft = scan->draft;
    if (*value.token != TOKEN_WHOLE || draft->plan->field_count > 0 || scan->unnamed_count == 2)
        return false;
    char next = *skip_space(value.end);
    struct words words = words_of(label.name);
    enum phase phase;
    bool after_phase = words.count == 1 && phase_named(&words, &phase);
    bool bracketed = label.opener == '[' || (label.opener == '(' && value.total) ||
                     (scan->unnamed_count == 1 && next == ']');
    bool opens_line =
        value.token == draft->text && (next == ':' || next == '|' || next == ',' || is_letter(next));
    bool after_file =
        label.opener && label.name.length > 0 && value.token[-1] == '[' && is_word_byte(value.token[-2]);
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
    if (((*end == '-' || *end == '/') && is_token(end[1])) || *end == '_' ||
        (*end == '.' && is_letter(end[1]) && is_whole))
        return true;
    bool in_list = label.opener && *end == ',' && is_number(*skip_space(end + 1));
    bool in_row = *end == ' ' && is_number(*next) && is_number(*skip_space(next + 1));
    if (!in_list && !in_row)
        return false;
    struct words words = words_of(label.name);
    return meaning_of(&words, unit_after(scan, end, label)).role != ROLE_LEARNING_RATE;
}

static bool is_path(struct span name)
{
    struct words words = words_of(name);
    return name.start[0] == '/' || name.start[0] == '.' ||
           (memchr(name.start, '.', name.length) &&
            words_end(&words, "py|cc|cpp|cu|h|c|sh|pth|pt|jpg|png|txt|json|"));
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
    if (label.name.length == 0 && label.is_explicit && scan->subject.length > 0)
        label.name = scan->subject;
    scan->subject = (struct span){0};
    struct span unit = unit_after(scan, value.end, label);
    const char *end = unit.length ? unit.start + unit.length : value.end;
    if (label.name.length == 0 && unit.length > 0 && memchr(unit.start, '/', unit.length))
        label = (struct label){.name = unit, .dropped = label.dropped}; /* `1.8 sec/step` */
    if (label.name.length == 0 || label.is_prose || (label.opener == '(' && !label.is_explicit) ||
        is_path(label.name) || is_part_of_something_else(scan, label, value, end))
        return NULL;

    struct words words = words_of(label.name);
    if (names_nothing(&words) || (counter_named(&words) != COUNTER_NONE && *value.token == TOKEN_WHOLE))
        return end;
    draft->settings += names_setting(&words);
    struct meaning meaning = meaning_of(&words, unit);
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
    if (scan->lists_losses && !is_known && !is_whole)
        field->meaning.role = ROLE_LOSS;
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
    if (take_counter(scan, label, value) || take_unnamed_counter(scan, label, value))
        return value.end;
    const char *end = take_field(scan, label, value);
    if (end)
        return skip_tensor_details(end);
    pass_over(scan, gap);
    return value.end;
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
