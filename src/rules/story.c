#include "rules/context.h"

void tell_story(struct rule_context *context)
{
    (void)context;
}
