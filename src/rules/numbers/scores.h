/* What the value of a score says by itself. */
#pragma once

#include "stats/curve.h"

/* A score's value at each evaluation, those of the launches that this one resumes included. */
struct curve score_curve(const struct launch *launch, const struct series *score);
/* 100 for a score in percent, else 1. */
double score_unit(const struct series *score);
/* Whether this value is as bad as the score can be: about 0, or an error rate of 100%. */
bool score_is_nil(const struct series *score, double value);
/* Whether it is the share of right answers. */
bool score_is_accuracy(const struct series *score);
/* Whether a score is worth judging by its value: a reward has no floor, and -1 means nothing to measure. */
bool score_has_floor(const struct series *score);
