#include "report/plot/caption.h"

#include <stdlib.h>
#include <string.h>

#include "report/chart/words.h"
#include "report/terminal.h"

enum {
    INDENT = 2,
    GAP = 3,
};

struct pen line_pen(const struct chart *chart, size_t line, const struct report_style *style)
{
    /* From the 256-colour palette: mid tones that read on dark and on light terminals. */
    static const char *const colours[CHART_COLOURS + 1] = {
        "\033[38;5;33m",  "\033[38;5;208m", "\033[38;5;35m",  "\033[38;5;170m", "\033[38;5;37m",
        "\033[38;5;178m", "\033[38;5;99m",  "\033[38;5;131m", "\033[38;5;244m"};
    static const char *const glyphs[CHART_COLOURS] = {"o", "*", "+", "#", "@", "%", "~", "s"};
    if (style->colour)
        return (struct pen){colours[chart->lines[line].colour], NULL};
    /* Without colour, only their characters tell the lines apart. */
    return (struct pen){"", line == 0 ? NULL : glyphs[(line - 1) % CHART_COLOURS]};
}

struct pen mark_pen(const struct mark *mark, const struct report_style *style)
{
    return (struct pen){ink(style, severity_ink(mark->finding->severity)), style->unicode ? "▲" : "^"};
}

struct pen non_finite_pen(const struct report_style *style)
{
    return (struct pen){ink(style, INK_RED), style->unicode ? "×" : "x"};
}

void write_chart_title(FILE *out, const struct chart *chart, bool log, const struct report_style *style)
{
    char *course = describe_course(chart);
    struct text aside = {0};
    text_printf(&aside, "%s", course);
    if (log)
        text_printf(&aside, "%slog scale%s", *course ? "; " : "",
                    chart->log_clips ? ", with 0 and less at the bottom" : "");
    size_t column = display_width(chart->title) + GAP;
    fputs(ink(style, INK_BOLD), out);
    write_inert(out, span_of(chart->title));
    fputs(ink(style, INK_PLAIN), out);
    if (aside.length > 0) {
        bool fits = column + aside.length <= (size_t)style->width;
        fprintf(out, "%s%*s", fits ? "" : "\n", fits ? GAP : INDENT, "");
        column = fits ? column : INDENT;
    }
    write_wrapped(out, style, column, INDENT, aside.data);
    free(aside.data);
    free(course);
}

/* Adds to a legend that has reached `*column`, on a new row if it does not fit. */
static void write_entry(FILE *out, struct pen pen, const char *label, size_t *column,
                        const struct report_style *style)
{
    const char *dots = style->unicode ? "⠤" : "-";
    const char *glyph = pen.glyph ? pen.glyph : dots;
    size_t width = strlen("-- ") + display_width(label);
    if (*column > 0 && *column + GAP + width > (size_t)style->width) {
        fputc('\n', out);
        *column = 0;
    }
    int space = *column ? GAP : INDENT;
    fprintf(out, "%*s%s%s%s%s ", space, "", pen.colour, glyph, glyph, ink(style, INK_PLAIN));
    write_inert(out, span_of(label));
    *column += (size_t)space + width;
}

static void write_legend(FILE *out, const struct chart *chart, const struct report_style *style)
{
    size_t column = 0;
    for (size_t i = 0; i < chart->line_count && chart_needs_legend(chart); i++) {
        char *label = describe_line(&chart->lines[i]);
        write_entry(out, line_pen(chart, i, style), label, &column, style);
        free(label);
    }
    if (chart->has_non_finite)
        write_entry(out, non_finite_pen(style), "NaN or infinite", &column, style);
    if (column > 0)
        fputc('\n', out);
    if (chart->runs_left_out > 0)
        fprintf(out, "%*sand %zu more; a chart holds %d runs\n", INDENT, "", chart->runs_left_out,
                CHART_COLOURS);
}

void write_chart_key(FILE *out, const struct chart *chart, const struct report_style *style)
{
    write_legend(out, chart, style);
    for (size_t i = 0; i < chart->mark_count; i++) {
        const struct mark *mark = &chart->marks[i];
        struct pen pen = mark_pen(mark, style);
        char *text = describe_mark(chart, mark);
        fprintf(out, "%*s%s%s%s ", INDENT, "", pen.colour, pen.glyph, ink(style, INK_PLAIN));
        write_labelled(out, style, INDENT + 2, mark->finding->severity, mark->finding->rule, text);
        free(text);
    }
}
