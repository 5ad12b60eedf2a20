/* The Numbers rules, and the questions that several of them ask. */
#pragma once

#include "rules/context.h"
#include "stats/curve.h"

extern const struct rule cumulative_loss_rule, loss_scale_collapse_rule, nan_loss_rule, divergence_rule,
    loss_spike_rule, gradient_explosion_rule, zero_lr_rule, not_learning_rule, eval_stuck_rule,
    overfitting_rule, amp_nonconvergence_rule;

/* An earlier rule's finding, if it is more than a note. */
struct finding *alarm_of(const struct rule_context *context, const char *rule);
/* Whether cumulative-loss has named this metric, so that its rise means nothing. */
bool is_running_sum(const struct rule_context *context, const struct series *series);
/* The main training loss; or NULL, and the rule is not checked, if there is none or it is a running sum. */
const struct series *loss_to_judge(struct rule_context *context);
/* Whether `series` is a training loss that is printed beside `loss`, or is `loss` itself. */
bool is_loss_beside(const struct series *series, const struct series *loss);
/* Whether the losses are a GAN's or a policy's, which need not fall. */
bool losses_need_not_fall(const struct launch *launch);
/* Whether fp16 mixed precision is on, by the log's word, the user's, or a scaler at work. */
bool amp_is_on(const struct rule_context *context);
/* Whether the learning rate is still on its first climb. */
bool is_warming_up(const struct launch *launch);
/* The first bucket of the zeros that a series ends with; `bucket_count` if it does not. */
size_t trailing_zeros_start(const struct series *series);
/* Whether the curve is clearly lower at its end than at value `from`, by at least `share` of its level. */
bool curve_falls(const struct curve *curve, size_t from, double share);
/* The same for a score's getting better. */
bool score_improves(const struct curve *curve, double share);

/* The metrics that go wrong together, each name once. Starts zeroed. */
struct metric_list {
    const struct series *series[128];
    size_t count;
};
void metric_list_add(struct metric_list *list, const struct series *series);
/* "a, b and c", or "a, b, c and 17 more". The caller frees it. */
char *metric_list_names(const struct metric_list *list);
void metric_list_attach(const struct metric_list *list, struct finding *finding);

/* "800 steps" or "12 epochs", whichever the log supports, or else "40 lines". */
struct shown show_stretch(const struct launch *launch, const struct where *from, const struct where *to);
/* Notes what moved just before the finding began, and the last checkpoint from before it. */
void note_onset(const struct rule_context *context, struct finding *finding);
/* Whether the loss may rise at `where` by design: the log says so, or a term or a schedule starts there. */
bool is_planned_shift(const struct launch *launch, const struct curve *loss, size_t index);
