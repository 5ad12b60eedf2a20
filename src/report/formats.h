/* The writers behind the report registry. */
#pragma once

#include "trainvet/report.h"

void write_text_report(FILE *out, const struct report *report);
void write_json_report(FILE *out, const struct report *report);
void write_junit_report(FILE *out, const struct report *report);
void write_github_report(FILE *out, const struct report *report);
void write_markdown_report(FILE *out, const struct report *report);
void write_html_report(FILE *out, const struct report *report);

/* The first line of a run's text report. */
void write_headline(FILE *out, const struct diagnosis *diagnosis, const struct report_style *style);

/* "   = note: text", wrapped. */
void write_aside(FILE *out, const struct report_style *style, const char *kind, const char *text);

/* The part that `compare` adds to a report. The caller frees the JSON. */
void write_comparison_text(FILE *out, const struct report *report);
cJSON *comparison_to_json(const struct comparison *comparison);
