#include "report/formats.h"

void write_comparison_text(FILE *out, const struct report *report)
{
    (void)out;
    (void)report;
}
void write_comparison_markdown(FILE *out, const struct report *report)
{
    (void)out;
    (void)report;
}
cJSON *comparison_to_json(const struct comparison *comparison)
{
    (void)comparison;
    return NULL;
}
