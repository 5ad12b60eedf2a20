#include "report/plot/plot.h"

#include <stdlib.h>
#include <string.h>

#include "report/chart/chart.h"
#include "report/formats.h"
#include "report/plot/figure.h"
#include "report/terminal.h"

enum {
    USUAL_CHARTS = 3,
    MOST_FAULT_CHARTS = 2, /* before the headlines get their turn */
    MOST_CHARTS = 4,
    MOST_NAMED = 12,
    TALL = 14,
    MEDIUM = 9,
    SHORT = 6,
};

/* The faults' curves, then the headlines, then whatever fills the screen if the log has few of those. */
static size_t choose_topics(const struct topics *topics, bool *chosen)
{
    size_t count = 0;
    for (size_t i = 0; i < topics->count; i++) {
        enum prominence prominence = topics->items[i].prominence;
        size_t most = prominence == PROMINENCE_FAULT ? MOST_FAULT_CHARTS : MOST_CHARTS;
        chosen[i] = count < (prominence == PROMINENCE_PLAIN ? USUAL_CHARTS : most);
        count += chosen[i];
    }
    return count;
}

static void write_the_rest(FILE *out, const struct topics *topics, const bool *chosen,
                           const struct report_style *style)
{
    struct text rest = {0};
    size_t count = 0;
    for (size_t i = 0; i < topics->count; i++) {
        const struct series *series = topic_series(&topics->items[i]);
        if (!chosen[i] && series->origin == ORIGIN_PRINTED && count++ < MOST_NAMED)
            text_printf(&rest, "%s%s", count == 1 ? "--metric NAME draws others: " : ", ", series->name);
    }
    if (count > MOST_NAMED)
        text_printf(&rest, " and %zu more", count - MOST_NAMED);
    if (count > 0) {
        fputc('\n', out);
        write_wrapped(out, style, 0, 2, rest.data);
    }
    free(rest.data);
}

static void write_charts(FILE *out, const struct topics *topics, const struct plot_options *options)
{
    struct report_style style = options->style;
    style.wrap = true; /* the charts have a width even in a pipe */
    for (size_t i = 0; i < topics->run_count && i < CHART_COLOURS; i++)
        write_headline(out, topics->diagnoses[i], &style);
    bool *chosen = xcalloc(topics->count, sizeof *chosen);
    memset(chosen, true, topics->count);
    size_t count = options->everything ? topics->count : choose_topics(topics, chosen);
    for (size_t i = 0; i < topics->count; i++) {
        int rows = i == 0 || count == 2 || options->everything ? MEDIUM : SHORT;
        if (chosen[i]) {
            fputc('\n', out);
            write_figure(out, topics, &topics->items[i], count == 1 ? TALL : rows, options->log_scale,
                         &style);
        }
    }
    write_the_rest(out, topics, chosen, &style);
    free(chosen);
}

void write_plot(FILE *out, const struct topics *topics, const struct plot_options *options)
{
    char *drawn = NULL;
    size_t length = 0;
    FILE *draft = options->style.unicode ? NULL : open_memstream(&drawn, &length);
    write_charts(draft ? draft : out, topics, options);
    if (!draft)
        return;
    fclose(draft);
    /* Names from the log may be in any script: each character that is not ASCII becomes one '?'. */
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)drawn[i];
        if (byte < 0x80 || byte >= 0xc0)
            fputc(byte < 0x80 ? byte : '?', out);
    }
    free(drawn);
}
