/* Log text in Markdown. */
#pragma once

#include <stdio.h>

/* Writes clean text so that it is no markup, tag, link or mention, in a paragraph, heading or table cell. */
void write_markdown_text(FILE *out, const char *text);
