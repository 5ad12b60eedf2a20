#include "live/herald.h"

#include <stdlib.h>

static const unsigned BURSTS_FOR_HINT = 2;

/* Takes `sentence`. */
static void tell(const struct herald *herald, char *sentence)
{
    if (!herald->muted)
        herald->audience.on_news(herald->audience.context, herald->run, sentence);
    free(sentence);
}

static void hint_at_buffering(struct herald *herald, const char *sign)
{
    const char *cure = herald->unbuffered ? "`stdbuf -oL` or `srun -u`" : "`python -u` or PYTHONUNBUFFERED=1";
    if (!herald->hinted)
        tell(herald,
             xsprintf("%s, so the job may be buffering its output, which delays alerts; %s cures that", sign,
                      cure));
    herald->hinted = true;
}

void herald_heard(struct herald *herald, double silence)
{
    if (herald->silence_announced)
        herald->silence_ended = silence;
    herald->silence_announced = false;
}

void herald_counted(struct herald *herald, const struct rhythm *rhythm, bool stepped, double wait)
{
    if (stepped && herald->stall_announced) {
        tell(herald,
             xsprintf("output has resumed: training goes on after a pause of %s", show_duration(wait).text));
        herald->stall_announced = false;
        herald->resumed = true;
    } else if (herald->silence_ended > 0) {
        tell(herald, xsprintf("output has resumed after %s of silence, with no new step so far",
                              show_duration(herald->silence_ended).text));
    }
    herald->silence_ended = 0;
    if (rhythm->bursts >= BURSTS_FOR_HINT)
        hint_at_buffering(herald, "the steps come in bursts");
}

static void announce(struct herald *herald, struct alert alert, const struct live_state *state)
{
    enum news news = ledger_enter(&herald->ledger, alert.finding);
    if (news == NEWS_FINDING)
        herald->audience.on_alert(herald->audience.context, &alert);
    bool is_current = !alert.final && alert.finding->launch == alert.diagnosis->launch->number;
    if (news == NEWS_NONE || !is_current || !is_stall(alert.finding))
        return;
    if (news == NEWS_STALL)
        tell(herald, xsprintf("the job has stalled on that %s: no step for %s, and no exit",
                              alert.finding->rule, show_duration(state->stalled_for).text));
    herald->stall_announced = true;
    herald->silence_announced = state->silent_for > state->stalled_for / 2;
    if (is_hang(alert.finding) && !launch_lead(alert.diagnosis->launch) && !herald->unbuffered)
        hint_at_buffering(herald, "no step has come at all");
}

/* A job that a loop restarts at once turns its crash into a note before a silence can confirm it. */
static bool ended_watched_launch(const struct herald *herald, const struct diagnosis *diagnosis,
                                 const struct finding *finding)
{
    return finding->exception && finding->launch == herald->launch &&
           diagnosis->launch->number > herald->launch;
}

void herald_judged(struct herald *herald, const struct diagnosis *diagnosis, const struct live_state *state)
{
    if (herald->resumed)
        ledger_forget_stalls(&herald->ledger, diagnosis);
    herald->resumed = false;
    for (size_t i = 0; i < diagnosis->finding_count && !herald->muted; i++) {
        const struct finding *finding = diagnosis->findings[i];
        bool is_proven = finding->severity != SEVERITY_NOTE && (!finding->tentative || state->input_ended);
        bool spans_gap = finding->where.line < herald->gap_line;
        if (is_proven || ended_watched_launch(herald, diagnosis, finding))
            announce(herald, (struct alert){diagnosis, finding, state->input_ended, spans_gap}, state);
    }
    herald->launch = diagnosis->launch->number;
}
