/* The rules, and judging a run by them. */
#pragma once

#include "trainvet/diagnosis.h"

/* A number that a rule compares with. Users set it as RULE.NAME. */
struct threshold {
    const char *name;
    double value, min, max;
    const char *reason; /* what it limits, and why the default is what it is */
};

struct rule_context;

struct rule {
    const char *name;
    enum severity severity;
    const char *summary;                /* one line */
    const char *explanation;            /* what it finds, what it leaves alone, what to do; paragraphs */
    const struct threshold *thresholds; /* ends with a NULL name; may be NULL */
    void (*check)(struct rule_context *context);
};

struct rule_group {
    const char *name;
    const struct rule *const *rules; /* ends with NULL */
};

/* Each in turn, then NULL. */
const struct rule_group *rule_group_at(size_t index);
const struct rule *rule_at(size_t index);
const struct rule *rule_named(const char *name);

/* The user's wishes for one rule. */
struct rule_setting {
    const struct rule *rule;
    bool ignored;
    bool has_severity;
    enum severity severity;
};

struct threshold_setting {
    const struct threshold *threshold;
    double value;
};

enum {
    LAUNCH_LAST = 0,
    LAUNCH_ALL = -1,
    MAX_EARLIER_LAUNCHES = 100, /* how many launches before the last are judged for notes */
};

/* All borrowed. Zeroed, it gives the defaults. */
struct judge_options {
    const struct rule_setting *rules;
    size_t rule_count;
    const struct threshold_setting *thresholds; /* of two for one threshold, the later wins */
    size_t threshold_count;
    int launch;           /* a number, LAUNCH_LAST or LAUNCH_ALL */
    bool amp;             /* the user says that mixed precision is on */
    double max_step_time; /* seconds; 0 if not given */
    double stall_after;   /* seconds; 0 if not given */
    const struct requirement *const *requirements;
    size_t requirement_count;
    const struct run *baseline;
};

/* What only a live run knows. */
struct live_state {
    bool input_ended;
    double running_for;  /* seconds since trainvet began to follow the job */
    double silent_for;   /* seconds since its last byte */
    double stalled_for;  /* seconds since its last step or evaluation record, or since the start */
    double longest_wait; /* the longest `stalled_for` that ended in progress, start-up aside */
    bool blind;          /* output was lost lately, so the silence proves nothing */
    bool exited;         /* `exit_status` is known */
    int exit_status;     /* 128 + N for signal N */
    bool stopped_by_us;  /* trainvet sent the signal that ended the job */
};

/*
 * Judges an aligned run; `live` is NULL for a saved log. The result borrows the run. It is NULL, with
 * `error` set, if the options do not fit this run: no such launch, or an ambiguous name in a requirement.
 */
struct diagnosis *judge_run(const struct run *run, const struct judge_options *options,
                            const struct live_state *live, struct error *error);
