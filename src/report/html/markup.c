#include "report/html/markup.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void add_escaped(struct text *page, const char *string)
{
    while (*string) {
        size_t plain = strcspn(string, "&<>\"'");
        text_add(page, string, plain);
        string += plain;
        if (*string)
            text_printf(page, "&#%d;", *string++);
    }
}

void html(struct text *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (;;) {
        size_t literal = strcspn(format, "%");
        text_add(page, format, literal);
        if (!format[literal])
            break;
        const char *flags = format + literal + 1, *kind = strpbrk(flags, "sdufg%");
        int precision = *flags == '.' ? (int)strtol(flags + 1, NULL, 10) : 6;
        if (*kind == 's')
            add_escaped(page, va_arg(arguments, const char *));
        else if (*kind == 'd')
            text_printf(page, "%d", va_arg(arguments, int));
        else if (*kind == 'u')
            text_printf(page, "%zu", va_arg(arguments, size_t));
        else if (*kind == '%')
            text_add(page, "%", 1);
        else
            text_printf(page, *kind == 'f' ? "%.*f" : "%.*g", precision, va_arg(arguments, double));
        format = kind + 1;
    }
    va_end(arguments);
}

void html_taking(struct text *page, const char *format, char *string)
{
    if (*string)
        html(page, format, string);
    free(string);
}
