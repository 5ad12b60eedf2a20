#include "rules/gates/requirement.h"

struct requirement *requirement_parse(const char *condition, struct error *error)
{
    (void)condition;
    (void)error;
    return NULL;
}
void requirement_free(struct requirement *requirement)
{
    (void)requirement;
}
bool requirement_overrides(const struct requirement *requirement, const struct requirement *other)
{
    return requirement == other;
}
