/* Chooses the charts that fit the page's size, most prominent first, and lays them out by role. */
#include <stdlib.h>

#include "report/chart/names.h"
#include "report/html/markup.h"
#include "report/html/parts.h"
#include "stats/robust.h"

enum {
    MOST_SLICES = 400, /* about one to every two pixels */
    FEWEST_SLICES = 50,
    BYTES_PER_SLICE = 250, /* of a chart with a few lines */
    MOST_OF_A_ROLE = 60,
    OPEN_OF_A_ROLE = 4, /* the rest are folded away */
};

struct gallery {
    struct topics topics;
    char **figures; /* one for each topic; NULL if it was left out */
    size_t drawn[ROLE_COUNT], left_out;
};

static enum role role_at(const struct gallery *gallery, size_t index)
{
    return chart_role(topic_series(&gallery->topics.items[index]));
}

/* The headlines share half of the budget, and every topic the other half. */
static size_t slices_for(const struct gallery *gallery, const struct topic *topic, size_t budget)
{
    size_t sharers = topic->prominence == PROMINENCE_PLAIN ? gallery->topics.count : 3;
    return clamp_size(budget / 2 / sharers / BYTES_PER_SLICE, FEWEST_SLICES, MOST_SLICES);
}

static void draw_figures(struct gallery *gallery, size_t offset, size_t budget)
{
    size_t used = 0;
    for (size_t i = 0; i < gallery->topics.count; i++) {
        const struct topic *topic = &gallery->topics.items[i];
        if (used >= budget || gallery->drawn[role_at(gallery, i)] == MOST_OF_A_ROLE) {
            gallery->left_out++;
            continue;
        }
        struct chart chart =
            chart_of(&gallery->topics, topic, (struct medium){slices_for(gallery, topic, budget), true});
        struct text figure = {0};
        char *id = xsprintf("log-%zu-%zu", offset, i);
        add_figure(&figure, &chart, id);
        used += figure.length;
        gallery->figures[i] = text_take(&figure);
        gallery->drawn[role_at(gallery, i)]++;
        free(id);
        chart_free(&chart);
    }
}

/* Writes the role of topic `first`, and frees its figures. */
static void add_role(struct text *page, struct gallery *gallery, size_t first)
{
    static const char *const headings[ROLE_COUNT] = {
        [ROLE_OTHER] = "Other metrics",
        [ROLE_LOSS] = "Loss",
        [ROLE_SCORE] = "Scores",
        [ROLE_LEARNING_RATE] = "Learning rate",
        [ROLE_STEP_TIME] = "Step time",
        [ROLE_DATA_TIME] = "Data time",
        [ROLE_THROUGHPUT] = "Throughput",
        [ROLE_MEMORY] = "Memory",
        [ROLE_GRADIENT_NORM] = "Gradients",
        [ROLE_LOSS_SCALE] = "Loss scale",
    };
    enum role role = role_at(gallery, first);
    size_t count = gallery->drawn[role], written = 0;
    html(page, "<section class=\"role%s\"><h3>%s</h3><div class=\"charts\">\n",
         count > 1 || first == 0 ? " wide" : "", headings[role]);
    for (size_t i = first; written < count; i++) {
        if (!gallery->figures[i] || role_at(gallery, i) != role)
            continue;
        if (written++ == OPEN_OF_A_ROLE)
            html(page, "</div><details><summary>%zu more</summary><div class=\"charts\">",
                 count - OPEN_OF_A_ROLE);
        text_printf(page, "%s", gallery->figures[i]);
        free(gallery->figures[i]);
        gallery->figures[i] = NULL;
    }
    html(page, count > OPEN_OF_A_ROLE ? "</div></details></section>\n" : "</div></section>\n");
}

void add_gallery(struct text *page, const struct diagnosis *const *diagnoses, size_t count, size_t budget)
{
    struct gallery gallery = {.topics = topics_of(diagnoses, count, NULL)};
    gallery.figures = xcalloc(gallery.topics.count, sizeof *gallery.figures);
    draw_figures(&gallery, page->length, budget);
    html(page, "<div class=\"gallery\">");
    for (size_t i = 0; i < gallery.topics.count; i++)
        if (gallery.figures[i])
            add_role(page, &gallery, i);
    html(page, "</div>\n");
    if (gallery.left_out > 0)
        html(page,
             "<p class=\"aside\">Not drawn, to keep this page small: %zu more of the metrics. "
             "<code>trainvet plot --metric NAME</code> draws any one.</p>\n",
             gallery.left_out);
    free(gallery.figures);
    topics_free(&gallery.topics);
}
