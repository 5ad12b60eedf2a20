/* The table that `compare` puts before the findings, as text and as Markdown. */
#include <math.h>
#include <stdlib.h>

#include "report/curve_rows.h"
#include "report/formats.h"
#include "report/markdown.h"
#include "report/terminal.h"
#include "trainvet/comparison.h"

enum {
    COLUMNS = 5,
    ROWS_OF_A_KIND = 3, /* the rest are in the JSON report */
};

struct row {
    char *cells[COLUMNS];
    const struct measure *measure; /* NULL for a setting */
};

struct table {
    struct row *rows;
    size_t count;
};

static void add_row(struct table *table, const char *const cells[COLUMNS], const struct measure *measure)
{
    struct row row = {.measure = measure};
    for (size_t i = 0; i < COLUMNS; i++)
        row.cells[i] = xstrdup(cells[i] ? cells[i] : "");
    APPEND(table->rows, table->count, row);
}

static struct table table_of(const struct contrast *contrast)
{
    struct table table = {0};
    size_t shown[MEASURE_MEMORY + 1][OUTCOME_UNJUDGED + 1] = {{0}};
    add_row(&table, (const char *[COLUMNS]){"", "base", "this run", "change", ""}, NULL);
    for (size_t i = 0; i < contrast->measure_count; i++) {
        const struct measure *measure = &contrast->measures[i];
        if (shown[measure->kind][measure->outcome]++ >= ROWS_OF_A_KIND)
            continue;
        struct shown base = show_measure(measure, measure->base),
                     value = show_measure(measure, measure->value);
        struct shown change = show_change(measure);
        add_row(&table,
                (const char *[]){measure->name, base.text, value.text, change.text,
                                 outcome_name(measure->outcome)},
                measure);
    }
    if (isfinite(contrast->scaling_efficiency)) {
        char *efficiency = xsprintf("%.0f%%", 100 * contrast->scaling_efficiency);
        add_row(&table, (const char *[COLUMNS]){"scaling efficiency", "", efficiency}, NULL);
        free(efficiency);
    }
    for (size_t i = 0; i < contrast->difference_count; i++) {
        const struct difference *setting = &contrast->differences[i];
        add_row(&table, (const char *[COLUMNS]){setting->name, setting->base, setting->value, "", "setting"},
                NULL);
    }
    return table;
}

static void table_free(struct table *table)
{
    for (size_t i = 0; i < table->count; i++)
        for (size_t column = 0; column < COLUMNS; column++)
            free(table->rows[i].cells[column]);
    free(table->rows);
}

static char *describe_headline(const struct contrast *contrast)
{
    return xsprintf("%s against %s: %s", contrast->run->name, contrast->base_run->name, contrast->conclusion);
}

/* Empty if the runs could not be lined up. */
static char *describe_alignment(const struct contrast *contrast)
{
    struct text text = {0};
    if (contrast->axis != AXIS_NONE && contrast->measure_count > 0)
        text_printf(&text, "lined up by %s and compared at %s, the furthest that both reached",
                    axis_name(contrast->axis), show_value(contrast->common).text);
    if (contrast->parted)
        text_printf(&text, "%sthe curves of %s part at %s", text.length ? "; " : "", contrast->parted->name,
                    show_place(contrast->launch, &contrast->parted_at).text);
    return text_take(&text);
}

static enum ink row_ink(const struct row *row)
{
    if (!row->measure || row->measure->outcome == OUTCOME_UNJUDGED || row->measure->outcome == OUTCOME_SAME)
        return INK_DIM;
    return row->measure->outcome == OUTCOME_WORSE ? INK_RED : INK_GREEN;
}

static void write_text_table(FILE *out, const struct table *table, const struct report_style *style)
{
    size_t widths[COLUMNS] = {0};
    for (size_t i = 0; i < table->count; i++)
        for (size_t column = 0; column < COLUMNS; column++)
            if (display_width(table->rows[i].cells[column]) > widths[column])
                widths[column] = display_width(table->rows[i].cells[column]);
    for (const struct row *row = table->rows; row < table->rows + table->count; row++) {
        size_t last = COLUMNS - 1;
        while (last > 0 && !*row->cells[last])
            last--;
        fputs("   | ", out);
        for (size_t column = 0; column <= last; column++) {
            fputs(column == COLUMNS - 1 ? ink(style, row_ink(row)) : "", out);
            write_padded(out, row->cells[column], column < last ? widths[column] + 3 : 0);
        }
        fprintf(out, "%s\n", ink(style, INK_PLAIN));
    }
}

/* The two shapes, one over the other, for the curve that parts first or else for the loss. */
static void write_shapes(FILE *out, const struct contrast *contrast, const struct report_style *style)
{
    const struct measure *measure = contrast->parted ? contrast->parted : contrast->measures;
    if (aspect_of(measure) != ASPECT_LEARNING)
        return;
    const struct exhibit exhibits[] = {{measure->base_series, "base"}, {measure->series, "this run"}};
    fputs("   |\n", out);
    write_curve_rows(out, style, "   | ", 5, exhibits, COUNT_OF(exhibits));
}

void write_comparison_text(FILE *out, const struct report *report)
{
    const struct report_style *style = &report->style;
    for (size_t i = 0; i < report->comparison->count; i++) {
        const struct contrast *contrast = &report->comparison->contrasts[i];
        char *headline = describe_headline(contrast), *alignment = describe_alignment(contrast);
        struct table table = table_of(contrast);
        fprintf(out, "%s%s", i ? "\n" : "", ink(style, INK_BOLD));
        write_wrapped(out, style, 0, 2, headline);
        fputs(ink(style, INK_PLAIN), out);
        if (table.count > 1)
            write_text_table(out, &table, style);
        if (contrast->measure_count > 0)
            write_shapes(out, contrast, style);
        if (*alignment) {
            fputs("   = note: ", out);
            write_wrapped(out, style, 11, 11, alignment);
        }
        table_free(&table);
        free(headline);
        free(alignment);
    }
}

static void write_markdown_table(FILE *out, const struct table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        for (size_t column = 0; column < COLUMNS; column++) {
            fputs(column ? " | " : "| ", out);
            write_markdown_text(out, table->rows[i].cells[column]);
        }
        fputs(i == 0 ? " |\n|---|--:|--:|--:|---|\n" : " |\n", out);
    }
}

void write_comparison_markdown(FILE *out, const struct report *report)
{
    for (size_t i = 0; i < report->comparison->count; i++) {
        const struct contrast *contrast = &report->comparison->contrasts[i];
        char *headline = describe_headline(contrast), *alignment = describe_alignment(contrast);
        struct table table = table_of(contrast);
        fputs(i ? "\n### " : "### ", out);
        write_markdown_text(out, headline);
        fputs("\n\n", out);
        if (table.count > 1)
            write_markdown_table(out, &table);
        if (*alignment) {
            fputs("\nNote: ", out);
            write_markdown_text(out, alignment);
            fputc('\n', out);
        }
        table_free(&table);
        free(headline);
        free(alignment);
    }
}
