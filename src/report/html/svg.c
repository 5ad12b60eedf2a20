/*
 * One chart as a figure. Labels sit at percentages and lines in a box that stretches, so a chart fits any
 * width, and changes scale, without a script.
 */
#include <math.h>

#include "report/chart/words.h"
#include "report/html/markup.h"
#include "report/html/parts.h"

enum {
    BOX = 2000, /* the side of the box, in units that print as short integers */
    X_TICKS = 7,
    Y_TICKS = 6,
    MARK_ROW = 18, /* pixels; report.css leaves as much above the chart for each */
    FEW_DOTS = 30, /* then each is shown, so that a stroke between two is not taken for data */
};

#define OPEN_BOX "<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\">"

static double across(const struct chart *chart, double x)
{
    return scale_position(chart->x, x);
}

static int in_box(double share)
{
    return (int)lrint(BOX * share);
}

static void add_point(struct text *page, const char *before, const struct chart *chart, struct scale y,
                      double x, double value)
{
    html(page, "%s%d %d", before, in_box(across(chart, x)), in_box(1 - scale_position(y, value)));
}

/* The end of the stroke that begins at dot `first`. */
static size_t stroke_end(const struct line *line, size_t first)
{
    size_t end = first + 1;
    while (end < line->dot_count && !line->dots[end].starts && !isnan(line->dots[end].value))
        end++;
    return end;
}

/* The band from the lowest to the highest of the points that each dot stands for. */
static void add_range(struct text *page, const struct chart *chart, const struct line *line, struct scale y)
{
    bool has_range = false;
    for (size_t i = 0; i < line->dot_count; i++)
        has_range |= line->dots[i].low < line->dots[i].high;
    if (!has_range)
        return;
    html(page, "<path class=\"range c%d\" d=\"", line->colour);
    for (size_t first = 0, end; first < line->dot_count; first = end) {
        end = stroke_end(line, first);
        if (isnan(line->dots[first].value))
            continue;
        for (size_t i = first; i < end; i++)
            add_point(page, i == first ? "M" : " ", chart, y, line->dots[i].x, line->dots[i].high);
        for (size_t i = end; i-- > first;)
            add_point(page, " ", chart, y, line->dots[i].x, line->dots[i].low);
    }
    html(page, "\"/>");
}

/* The script takes each finite dot's height from this path, in order. "h0" makes a lone dot visible. */
static void add_stroke(struct text *page, const struct chart *chart, const struct line *line, struct scale y)
{
    html(page, "<path class=\"line c%d%s\" d=\"", line->colour, line->stressed ? " stressed" : "");
    for (size_t i = 0; i < line->dot_count; i++) {
        const struct dot *dot = &line->dots[i];
        if (isnan(dot->value))
            continue;
        add_point(page, dot->starts ? "M" : " ", chart, y, dot->x, dot->value);
        if (dot->starts && stroke_end(line, i) == i + 1)
            html(page, "h0");
    }
    html(page, "\"/>");
}

static void add_dots(struct text *page, const struct chart *chart, const struct line *line, struct scale y)
{
    html(page, "<path class=\"dots c%d\" d=\"", line->colour);
    FOR_EACH (dot, line->dots, line->dot_count) {
        if (!isnan(dot->value)) {
            add_point(page, "M", chart, y, dot->x, dot->value);
            html(page, "h0");
        }
    }
    html(page, "\"/>");
}

static void add_view(struct text *page, const struct chart *chart, struct scale y)
{
    struct ticks ticks = scale_ticks(y, Y_TICKS, false);
    html(page, "<g class=\"%s\">", y.log ? "log" : "linear");
    for (size_t i = 0; i < ticks.count; i++) {
        double top = 100 * (1 - scale_position(y, ticks.items[i].value));
        html(page, "<line class=\"grid\" x2=\"100%%\" y1=\"%.1f%%\" y2=\"%.1f%%\"/>", top, top);
        html(page, "<text class=\"y\" x=\"-8\" y=\"%.1f%%\">%s</text>", top, ticks.items[i].label.text);
    }
    html(page, OPEN_BOX, BOX, BOX);
    FOR_EACH (line, chart->lines, chart->line_count) {
        html(page, "<g class=\"curve\">");
        if (!line->unrelated)
            add_range(page, chart, line, y);
        add_stroke(page, chart, line, y);
        if (line->dot_count <= FEW_DOTS && line->members[0].series->count <= FEW_DOTS)
            add_dots(page, chart, line, y);
        html(page, "</g>");
    }
    html(page, "</svg></g>");
}

static void add_x_axis(struct text *page, const struct chart *chart)
{
    struct ticks ticks = scale_ticks(chart->x, X_TICKS, true);
    html(page, "<line class=\"axis\" x2=\"100%%\" y1=\"100%%\" y2=\"100%%\"/>");
    html(page, "<text class=\"y\" x=\"-18\" y=\"100%%\" dy=\"14\">%s</text>", axis_label(chart->axis));
    for (size_t i = 0; i < ticks.count; i++)
        html(page, "<text class=\"x\" x=\"%.1f%%\" y=\"100%%\" dy=\"18\">%s</text>",
             100 * across(chart, ticks.items[i].value), ticks.items[i].label.text);
}

static void add_non_finite(struct text *page, const struct chart *chart)
{
    html(page, OPEN_BOX "<g class=\"non-finite\">", BOX, BOX);
    for (size_t i = 0; i < chart->line_count; i++) {
        double from, until;
        for (size_t next = 0; next_non_finite(&chart->lines[i], &next, &from, &until);)
            html(page, "<path d=\"M%d 0V%dH%dV0z\"/>", in_box(across(chart, from)), BOX,
                 in_box(across(chart, until)));
    }
    html(page, "</g></svg>");
}

/* Each gets a row above the curves: its name, over a bar for as long as it lasts. */
static void add_findings(struct text *page, const struct chart *chart)
{
    for (size_t i = 0; i < chart->mark_count; i++) {
        const struct mark *mark = &chart->marks[i];
        double from = 100 * across(chart, mark->from), until = 100 * across(chart, mark->until);
        int y = -6 - MARK_ROW * (int)(chart->mark_count - 1 - i);
        bool leftwards = from > 50;
        html(page, "<g class=\"mark %s\">", severity_name(mark->finding->severity));
        html_taking(page, "<title>%s</title>", describe_fault(chart->topics, mark->run, mark->finding));
        html(page, "<line x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"%d\" y2=\"100%%\"/>", from, from, y - 14);
        html(page, "<line class=\"span\" x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"%d\" y2=\"%d\"/>", from, until, y,
             y);
        html(page, "<text x=\"%.1f%%\" dx=\"%d\" y=\"%d\" text-anchor=\"%s\">", from, leftwards ? -6 : 6,
             y - 5, leftwards ? "end" : "start");
        html_taking(page, "%s</text></g>", name_mark(chart, mark));
    }
}

/* For the hover, each dot as "share of the width,x,value[,count,not finite,low,high,is an extreme]". */
static void add_readings(struct text *page, const struct chart *chart, const struct line *line)
{
    for (size_t i = 0; i < line->dot_count; i++) {
        const struct dot *dot = &line->dots[i];
        double x = chart->axis == AXIS_EPOCH ? round(dot->x * 1000) / 1000 : round(dot->x);
        html(page, "%s%d,%.10g,", i ? " " : "", in_box(across(chart, dot->x)), x);
        if (!isnan(dot->value))
            html(page, dot->count == 1 || dot->extreme ? "%.7g" : "%.4g", dot->value);
        if (dot->count > 1 && !isnan(dot->value))
            html(page, ",%zu,%zu,%.4g,%.4g%s", (size_t)dot->count, (size_t)dot->non_finite, dot->low,
                 dot->high, dot->extreme ? ",1" : "");
    }
}

static void add_legend(struct text *page, const struct chart *chart)
{
    html(page, "<ul class=\"legend\">");
    for (size_t i = 0; i < chart->line_count; i++) {
        const struct line *line = &chart->lines[i];
        html(page, "<li class=\"c%d\"%s data-label=\"%s\" data-dots=\"", line->colour,
             chart_needs_legend(chart) ? "" : " hidden", line->label);
        if (!line->unrelated)
            add_readings(page, chart, line);
        html_taking(page, "\">%s</li>", describe_line(line));
    }
    if (chart->has_non_finite)
        html(page, "<li class=\"gap\">NaN or infinite</li>");
    if (chart->log_clips)
        html(page, "<li class=\"aside log\">0 and less lie at the bottom</li>");
    html(page, "</ul>");
}

static void add_plot(struct text *page, const struct chart *chart, const char *id)
{
    if (chart->log.log)
        html(page, "<input type=\"checkbox\" id=\"%s\"%s><label for=\"%s\" title=\"Log scale\">log</label>",
             id, chart->prefers_log ? " checked" : "", id);
    html(page, "<div class=\"plot marks-%zu\" tabindex=\"0\"><svg role=\"img\" aria-label=\"%s by %s\">",
         chart->mark_count, chart->title, axis_label(chart->axis));
    if (chart->has_non_finite)
        add_non_finite(page, chart);
    add_x_axis(page, chart);
    add_view(page, chart, chart->linear);
    if (chart->log.log)
        add_view(page, chart, chart->log);
    add_findings(page, chart);
    html(page, "</svg></div>");
    add_legend(page, chart);
}

void add_figure(struct text *page, const struct chart *chart, const char *id)
{
    html(page, "<figure class=\"chart%s\" data-axis=\"%s\"><figcaption><b>%s</b>",
         chart->topic->prominence == PROMINENCE_FAULT ? " fault" : "", axis_label(chart->axis), chart->title);
    html_taking(page, " <span>%s</span>", describe_course(chart));
    html(page, "</figcaption>");
    add_plot(page, chart, id);
    html(page, "</figure>\n");
}

void add_value(struct text *page, const struct chart *chart)
{
    html(page, "<li><b>%s</b>", chart->title);
    html_taking(page, " <span>%s</span></li>", describe_course(chart));
}
