#include "rules/numbers/scores.h"

#include <math.h>
#include <string.h>

#include "stats/select.h"

/* Half a percent: a detector that finds nothing still scores a little by luck. */
static const double nil = 0.005;

struct curve score_curve(const struct launch *launch, const struct series *score)
{
    const struct series *mean = launch_bracket_of(launch, score);
    struct curve curve = curve_resumed(launch, mean ? mean : score);
    curve.series = score;
    return curve;
}

double score_unit(const struct series *score)
{
    return series_max(score) > 1.5 || (score->unit && strcmp(score->unit, "%") == 0) ? 100 : 1;
}

bool score_is_nil(const struct series *score, double value)
{
    if (score->meaning.traits & TRAIT_LOWER_IS_BETTER)
        return value == score_unit(score);
    return value <= nil * score_unit(score);
}

bool score_is_accuracy(const struct series *score)
{
    static const char *const signs[] = {"acc", "Acc", "ACC", "top", "Top", "rec@1", "rec1", "orrect"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(score->name, signs[i]))
            return true;
    return false;
}

bool score_has_floor(const struct series *score)
{
    return !(score->meaning.traits & TRAIT_REWARD) && series_min(score) >= 0;
}
