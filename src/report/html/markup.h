/* Writing HTML so that text from a log can never become markup. */
#pragma once

#include "trainvet/text.h"

/*
 * As text_printf(), except that every %s is escaped for an element or a double-quoted attribute.
 * It knows %s, %d, %zu, %%, and %f and %g with a fixed precision.
 */
void html(struct text *page, const char *format, ...) PRINTF_LIKE(2);
/* The same for a format with one %s, whose string it frees. Writes nothing if the string is empty. */
void html_taking(struct text *page, const char *format, char *string);
