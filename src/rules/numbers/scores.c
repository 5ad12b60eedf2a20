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
        return value == 1 || value == 100;
    return value <= nil;
}

bool score_has_floor(const struct series *score)
{
    return !(score->meaning.traits & TRAIT_REWARD) && series_min(score) >= 0;
}
