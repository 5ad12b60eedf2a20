#include "report/formats.h"

void write_html_report(FILE *out, const struct report *report)
{
    (void)out;
    (void)report;
}
