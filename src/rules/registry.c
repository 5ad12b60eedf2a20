#include <string.h>

#include "rules/context.h"

const struct rule_group *rule_group_at(size_t index)
{
    static const struct rule_group *const groups[] = {&number_rules, &end_rules, &speed_rules, &gate_rules};
    return index < COUNT_OF(groups) ? groups[index] : NULL;
}

const struct rule *rule_at(size_t index)
{
    for (size_t group = 0; rule_group_at(group); group++)
        for (const struct rule *const *rule = rule_group_at(group)->rules; *rule; rule++)
            if (index-- == 0)
                return *rule;
    return NULL;
}

const struct rule *rule_named(const char *name)
{
    for (size_t i = 0; rule_at(i); i++)
        if (strcmp(rule_at(i)->name, name) == 0)
            return rule_at(i);
    return NULL;
}
