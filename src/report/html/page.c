/* The HTML report: one file that loads nothing, with the verdict first. */
#include <stdlib.h>

#include "report/comparison_table.h"
#include "report/formats.h"
#include "report/html/assets.h"
#include "report/html/markup.h"
#include "report/html/parts.h"
#include "report/summary.h"

enum {
    /* The part that crosses this is still written whole, which leaves the page under 2 MB. */
    PAGE_BYTES = 1500 * 1000,
    LEAST_RUN_BYTES = 15 * 1000, /* two or three coarse charts */
    MANY_RUNS = 300,             /* their table needs room of its own */
    MOST_PROBLEMS = 100,
};

static size_t room_left(const struct text *page)
{
    return page->length < PAGE_BYTES ? PAGE_BYTES - page->length : 0;
}

static void add_head(struct text *page, const struct report *report)
{
    html(page,
         "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
         "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'sha256-%s'; "
         "script-src 'sha256-%s'; base-uri 'none'; form-action 'none'\">\n"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>",
         report_css.sha256, report_js.sha256);
    if (report->comparison) {
        html_taking(page, "%s", describe_contrast(&report->comparison->contrasts[0]));
    } else if (report->count == 1) {
        html(page, "%s: ", report->diagnoses[0]->run->name);
        html_taking(page, "%s", describe_verdict(report->diagnoses[0]));
    } else {
        html_taking(page, "%s", describe_tally(report));
    }
    text_printf(page, " - trainvet</title>\n<style>%s</style></head>\n<body><main>\n", report_css.content);
}

static void add_run(struct text *page, const struct diagnosis *diagnosis, int level, size_t budget)
{
    add_verdict(page, diagnosis, level);
    if (diagnosis_reaches(diagnosis, SEVERITY_WARNING))
        add_rank_table(page, diagnosis);
    else
        add_highlights(page, diagnosis);
    add_gallery(page, &diagnosis, 1, budget);
    add_not_checked(page, diagnosis);
}

/* The worst first, since the page may not have room for all. The caller frees the array. */
static const struct diagnosis **worst_first(const struct report *report)
{
    const struct diagnosis **sorted = NULL;
    size_t count = 0;
    for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--)
        for (size_t i = 0; i < report->count; i++)
            if ((int)verdict_severity(report->diagnoses[i]) == severity)
                APPEND(sorted, count, report->diagnoses[i]);
    return sorted;
}

static void add_row(struct text *rows, const struct diagnosis *diagnosis, size_t index, bool has_section)
{
    html(rows, "<tr class=\"%s\"><td>", verdict_class(diagnosis));
    if (has_section)
        html(rows, "<a href=\"#run-%zu\">%s</a>", index, diagnosis->run->name);
    else
        html(rows, "%s", diagnosis->run->name);
    html_taking(rows, "</td><td><em>%s</em></td>", describe_verdict(diagnosis));
    if (diagnosis_reaches(diagnosis, SEVERITY_WARNING))
        html(rows, "<td>%s</td></tr>\n", diagnosis->findings[0]->message);
    else
        html_taking(rows, "<td>%s</td></tr>\n", describe_run(diagnosis));
}

/* Returns how many runs there was room for. */
static size_t add_sections(struct text *sections, const struct diagnosis *const *runs, size_t count)
{
    size_t reserved = count > MANY_RUNS ? PAGE_BYTES / 3 : 0;
    size_t done = 0;
    for (; done < count && room_left(sections) > reserved; done++) {
        size_t share = room_left(sections) / (count - done);
        html(sections, "<article id=\"run-%zu\">", done);
        add_run(sections, runs[done], 2, share > LEAST_RUN_BYTES ? share : LEAST_RUN_BYTES);
        html(sections, "</article>\n");
    }
    return done;
}

static void add_problems(struct text *page, const struct report *report)
{
    for (size_t i = 0; i < report->problem_count && i < MOST_PROBLEMS; i++)
        html(page, "<p class=\"remark error\">%s</p>\n", report->problems[i]);
    if (report->problem_count > MOST_PROBLEMS)
        html(page, "<p class=\"aside\">And %zu more like these.</p>\n",
             report->problem_count - MOST_PROBLEMS);
}

static void add_runs(struct text *page, const struct report *report)
{
    const struct diagnosis **runs = worst_first(report);
    struct text sections = {0};
    size_t shown = add_sections(&sections, runs, report->count);
    html(page, "<header class=\"verdict %s\">", report->problem_count ? "error" : verdict_class(runs[0]));
    html_taking(page, "<h1><em>%s</em></h1></header>\n", describe_tally(report));
    add_problems(page, report);
    html(page, "<div class=\"table\"><table><tr><th>Run</th><th>Verdict</th><th>In short</th></tr>\n");
    size_t listed = 0;
    for (; listed < report->count && page->length + sections.length < PAGE_BYTES * 6 / 5; listed++)
        add_row(page, runs[listed], listed, listed < shown);
    html(page, "</table></div>\n");
    if (shown < report->count)
        html(page,
             "<p class=\"aside\">To keep this page small, it lists the worst %zu of %zu runs and shows %zu "
             "in full. <code>--format json</code> has them all.</p>\n",
             listed, report->count, shown);
    text_add(page, sections.data, sections.length);
    free(sections.data);
    free(runs);
}

static void add_comparison(struct text *page, const struct report *report)
{
    size_t shown = 1;
    for (; shown < report->count && page->length < PAGE_BYTES / 5; shown++)
        add_contrast(page, &report->comparison->contrasts[shown - 1], report->diagnoses[shown],
                     shown == 1 ? 1 : 2);
    add_problems(page, report);
    add_gallery(page, report->diagnoses, report->count, room_left(page) / 2);
    size_t judged = 0;
    for (; judged < report->count && room_left(page) > 0; judged++) {
        html(page, "<article>");
        add_verdict(page, report->diagnoses[judged], 2);
        add_rank_table(page, report->diagnoses[judged]);
        html(page, "</article>\n");
    }
    if (shown < report->count || judged < report->count)
        html(page,
             "<p class=\"aside\">To keep this page small, it shows the first %zu of %zu runs in full. "
             "<code>--format json</code> has them all.</p>\n",
             shown < judged ? shown : judged, report->count);
}

void write_html_report(FILE *out, const struct report *report)
{
    struct text page = {0};
    add_head(&page, report);
    if (report->comparison)
        add_comparison(&page, report);
    else if (report->count == 1 && report->problem_count == 0)
        add_run(&page, report->diagnoses[0], 1, room_left(&page));
    else
        add_runs(&page, report);
    text_printf(&page, "</main><footer>trainvet %s</footer>\n<script>%s</script></body></html>\n",
                TRAINVET_VERSION, report_js.content);
    fwrite(page.data, 1, page.length, out);
    free(page.data);
}
