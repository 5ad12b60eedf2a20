#include "parse/settings/scalers.h"

#include <math.h>

/* A whole scale ends at ".0", since the next rank's text may be glued on and start with a digit. */
#define SCALE "(?:[1-9]\\d*\\.0(?!\\d*e-)|\\d+(?:\\.\\d+)?(?:[eE][-+]?\\d+)?)"
#define OLD "(?<old>" SCALE ")"
#define NEW "(?<new>" SCALE ")"

const struct signature scaler_messages[] = {
    {"reducing loss scale", "(?i)reducing loss scale to:? " NEW,
     "Gradient overflow.  Skipping step, loss scaler 0 reducing loss scale to 512.0"},
    {"attempted loss scale",
     "(?:OVERFLOW! Rank (?<rank>\\d+) Skipping step\\. )?Attempted loss scale: " OLD ", "
     "(?:reducing to " NEW "|but hysteresis)",
     "[deepspeed] OVERFLOW! Rank 0 Skipping step. Attempted loss scale: 1024, reducing to 512"},
    {"reducing dynamic loss scale", "Reducing dynamic loss scale from (" SCALE ") to (?!\\1(?!\\d))" NEW,
     "Reducing dynamic loss scale from 1024.0 to 512.0"},
    {"skipping, reducing scale", "Skipping, reducing scale to:? " NEW,
     "Overflow. Skipping, reducing scale to 512"},
    {"static loss scale of", "(?i)overflow.{0,80}static loss scale of " OLD,
     "Gradient overflow.  Skipping step, using static loss scale of 512.0"},
    {"setting loss scale to", "(?i)overflow.{0,60}setting loss scale to:? " NEW,
     "NOTE: gradient overflow detected, ignoring gradient, setting loss scale to: 512.0"},
    {"found inf or nan",
     "Found inf or nan, current scale is: " OLD ", decrease to: [\\d.e+-]+\\*(?<factor>0\\.\\d+)",
     "Found inf or nan, current scale is: 1024.0, decrease to: 1024.0*0.5"},
    {"downscale loss scale", "downscale loss scale to " NEW, "Check overflow, downscale loss scale to 512.0"},
    {"loss scale is adjusted", "(?i)overflow.{0,60}loss scale is adjusted to " NEW,
     "overflow occurs, loss scale is adjusted to 512.0"},
    {"decreasing loss scale", "(?i)decreasing loss scale (?:from " SCALE " )?to:? " NEW,
     "Non-finite gradients, decreasing loss scale to 512.0"},
    {"decreased lg_loss_scale", "decreased lg_loss_scale to (?<log2>-?\\d+(?:\\.\\d+)?)",
     "Found NaN, decreased lg_loss_scale to 9.0"},
    {"grad scale is small", "Grad scale is small: " NEW, "Grad scale is small: 512.0"},
};
const size_t scaler_message_count = COUNT_OF(scaler_messages);

enum {
    /* Ranks print one cut within a step or two of each other; a scale takes far longer to grow back. */
    ECHO_STEPS = 2,
    /* How far after one message the next of a glued row is looked for. */
    GLUE_REACH = 400,
};

static double new_scale(const struct regex *match)
{
    if (regex_group(match, "new").start)
        return regex_number(match, "new");
    if (regex_group(match, "log2").start)
        return exp2(regex_number(match, "log2"));
    return regex_number(match, "old") *
           (regex_group(match, "factor").start ? regex_number(match, "factor") : 1);
}

static int speaker_of(const struct regex *match, const struct line *line)
{
    double rank = regex_number(match, "rank");
    return rank < INT32_MAX ? (int)rank : line->rank;
}

static void hear(struct scaler *scaler, const struct regex *match, const struct line *line)
{
    double scale = new_scale(match);
    double progress = fmax(recorder_where(scaler->recorder, line).progress, 0);
    int speaker = speaker_of(match, line);
    bool first = scaler->segment != recorder_segment(scaler->recorder);
    if (first) {
        scaler->segment = recorder_segment(scaler->recorder);
        scaler->speaker = speaker;
        recorder_event(scaler->recorder, line, EVENT_AMP, PRECISION_FP16);
    } else if (speaker != scaler->speaker && speaker != NO_RANK && scaler->speaker != NO_RANK) {
        return;
    }
    bool same_run = !first && fabs(progress - scaler->progress) <= ECHO_STEPS && scale <= scaler->top;
    bool skip_only = scale == regex_number(match, "old");
    if (same_run && scale >= scaler->scale && !skip_only)
        return;
    if (!same_run)
        scaler->top = scale;
    scaler->scale = scale;
    scaler->progress = progress;
    recorder_loss_scale(scaler->recorder, line, scale);
}

size_t scaler_read(struct scaler *scaler, struct signature_set *messages, const struct line *line)
{
    size_t first = SIZE_MAX;
    const char *end = line->text.start + line->text.length;
    for (struct span rest = line->text;;) {
        struct signature_match match = {0};
        if (!signature_next(messages, rest, &match))
            return first;
        struct span message = regex_matched(match.regex);
        const char *after = message.start + message.length;
        if (first == SIZE_MAX)
            first = (size_t)(message.start - line->text.start);
        if (line->end != LINE_END_CUT || end - after > 2)
            hear(scaler, match.regex, line);
        rest = (struct span){after, end - after > GLUE_REACH ? GLUE_REACH : (size_t)(end - after)};
    }
}
