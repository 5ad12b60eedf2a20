/* Turns a topic's runs, ranks and launches into the few lines that a reader can tell apart. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/chart/names.h"
#include "report/chart/parts.h"

enum {
    FEW_RANKS = 4,      /* up to this many get a colour each */
    MOST_RESTARTS = 8,  /* earlier launches that started over */
    MOST_RESUMES = 200, /* launches that continue one curve */
};

/* The members of one run or rank, from `*next` on. */
static struct member_list next_part(struct member_list metric, size_t *next, bool by_rank)
{
    struct member_list part = {&metric.members[*next], 0};
    while (*next < metric.count && metric.members[*next].run == part.members->run &&
           (!by_rank || metric.members[*next].series->rank == part.members->series->rank)) {
        part.count++;
        (*next)++;
    }
    return part;
}

static int compare_launches(const void *left, const void *right)
{
    const struct series *a = ((const struct member *)left)->series;
    const struct series *b = ((const struct member *)right)->series;
    return a->launch != b->launch ? a->launch - b->launch : (a->rank > b->rank) - (a->rank < b->rank);
}

/* The launches to draw: from `restarts` on in the background, and from `curve` on as the run's own curve. */
struct history {
    int restarts, curve;
};

/* A launch continues the one before if it starts well past where that one did. */
static struct history history_of(struct member_list part)
{
    struct member *sorted = xcalloc(part.count, sizeof *sorted);
    memcpy(sorted, part.members, part.count * sizeof *sorted);
    qsort(sorted, part.count, sizeof *sorted, compare_launches);
    const struct series *later = sorted[part.count - 1].series;
    struct history history = {later->launch, later->launch};
    for (size_t i = part.count, resumes = 0, restarts = 0; i-- > 0 && restarts < MOST_RESTARTS;) {
        const struct series *series = sorted[i].series;
        if (series->launch == later->launch)
            continue;
        double start = series_first(series).at.progress, end = series_last(series).at.progress;
        if (restarts == 0 && series_first(later).at.progress > start + (end - start) / 20) {
            if (++resumes > MOST_RESUMES)
                break;
            history.curve = series->launch;
        } else {
            restarts++;
        }
        history.restarts = series->launch;
        later = series;
    }
    free(sorted);
    return history;
}

static void add_members(struct line *line, struct member_list part, int from_launch, int to_launch)
{
    for (size_t i = 0; i < part.count; i++)
        if (part.members[i].series->launch >= from_launch && part.members[i].series->launch <= to_launch)
            APPEND(line->members, line->member_count, part.members[i]);
}

/* Takes `line` and `label`. */
static void add_line(struct chart *chart, struct line line, char *label)
{
    if (line.member_count == 0) {
        free(label);
        return;
    }
    qsort(line.members, line.member_count, sizeof *line.members, compare_launches);
    line.run = line.members[0].run;
    line.label = label;
    APPEND(chart->lines, chart->line_count, line);
}

static void add_curve(struct chart *chart, struct member_list part, int from_launch, int colour, char *label)
{
    struct line line = {.colour = colour};
    add_members(&line, part, from_launch, INT32_MAX);
    add_line(chart, line, label);
}

struct rank {
    struct member_list part;
    int number;
    double level;
    bool blamed, shown;
};

static double mean_of(const struct series *series)
{
    double sum = 0;
    for (size_t i = 0; i < series->bucket_count; i++)
        sum += series->buckets[i].sum;
    return sum / (double)(series->count - series->non_finite);
}

static struct rank *ranks_of(struct member_list metric, int from_launch, size_t *count)
{
    struct rank *ranks = NULL;
    for (size_t next = 0; next < metric.count;) {
        struct member_list part = next_part(metric, &next, true);
        const struct series *latest = part.members[part.count - 1].series;
        if (latest->launch >= from_launch)
            APPEND(ranks, *count, ((struct rank){part, latest->rank, mean_of(latest), false, false}));
    }
    return ranks;
}

/* Shows the ranks that findings blame; failing that all of a few, or the highest and lowest of many. */
static void choose_ranks(const struct chart *chart, struct rank *ranks, size_t count)
{
    const struct diagnosis *diagnosis = chart->topics->diagnoses[0];
    size_t blamed = 0, highest = 0, lowest = 0;
    for (size_t i = 0; i < diagnosis->finding_count && blamed < FEW_RANKS; i++) {
        const struct finding *finding = diagnosis->findings[i];
        if (finding->rank == NO_RANK || !finding_is_on(finding, chart->topic))
            continue;
        for (size_t j = 0; j < count; j++) {
            if (ranks[j].number == finding->rank && !ranks[j].blamed) {
                ranks[j].blamed = ranks[j].shown = true;
                blamed++;
            }
        }
    }
    for (size_t i = 0; i < count && blamed == 0; i++) {
        ranks[i].shown = count <= FEW_RANKS;
        highest = ranks[i].level > ranks[highest].level ? i : highest;
        lowest = ranks[i].level < ranks[lowest].level ? i : lowest;
    }
    if (blamed == 0 && highest != lowest)
        ranks[highest].shown = ranks[lowest].shown = true;
}

static char *rank_label(int rank)
{
    return rank == NO_RANK ? xstrdup("no rank") : xsprintf("rank %d", rank);
}

static void add_crowd(struct chart *chart, const struct rank *ranks, size_t count, int from_launch)
{
    struct line crowd = {.colour = COLOUR_MUTED};
    size_t size = 0;
    int last = NO_RANK;
    for (size_t i = 0; i < count; i++) {
        if (!ranks[i].shown) {
            add_members(&crowd, ranks[i].part, from_launch, INT32_MAX);
            last = ranks[i].number;
            size++;
        }
    }
    if (size == count)
        crowd.colour = 0;
    add_line(chart, crowd,
             size == 1 ? rank_label(last) : xsprintf("%zu %sranks", size, size < count ? "other " : ""));
}

static void add_ranks(struct chart *chart, struct rank *ranks, size_t count, int from_launch)
{
    choose_ranks(chart, ranks, count);
    add_crowd(chart, ranks, count, from_launch);
    int colour = 0;
    for (size_t i = 0; i < count; i++) {
        if (!ranks[i].shown)
            continue;
        /* The first colour is calm; a blamed rank starts from the second. */
        struct line line = {.colour = colour++ + ranks[i].blamed, .stressed = ranks[i].blamed};
        add_members(&line, ranks[i].part, from_launch, INT32_MAX);
        add_line(chart, line, rank_label(ranks[i].number));
    }
}

static void add_one_run(struct chart *chart)
{
    const struct topic *topic = chart->topic;
    struct history history = history_of(topic->metric);
    struct line earlier = {.colour = COLOUR_MUTED};
    add_members(&earlier, topic->metric, history.restarts, history.curve - 1);
    add_line(chart, earlier,
             history.restarts == history.curve - 1
                 ? xsprintf("launch %d", history.restarts)
                 : xsprintf("launches %d-%d", history.restarts, history.curve - 1));
    size_t count = 0;
    struct rank *ranks = ranks_of(topic->metric, history.curve, &count);
    if (count > 1 && topic->twin.count == 0)
        add_ranks(chart, ranks, count, history.curve);
    else
        add_curve(chart, topic->metric, history.curve, 0, metric_title(topic_series(topic)));
    if (topic->twin.count > 0)
        add_curve(chart, topic->twin, history.curve, 1, metric_title(topic->twin.members[0].series));
    free(ranks);
}

void add_lines(struct chart *chart)
{
    const struct topics *topics = chart->topics;
    if (topics->run_count == 1) {
        add_one_run(chart);
        return;
    }
    for (size_t next = 0; next < chart->topic->metric.count;) {
        struct member_list part = next_part(chart->topic->metric, &next, false);
        size_t run = part.members->run;
        /* A run keeps its colour from chart to chart, unless there are too many to go round. */
        size_t colour = topics->run_count <= CHART_COLOURS ? run : chart->line_count;
        if (colour < CHART_COLOURS)
            add_curve(chart, part, history_of(part).curve, (int)colour,
                      xstrdup(topics->diagnoses[run]->run->name));
        else
            chart->runs_left_out++;
    }
}
