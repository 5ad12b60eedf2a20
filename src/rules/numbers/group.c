#include "rules/context.h"

static const struct rule *const rules[] = {NULL};

const struct rule_group number_rules = {"Numbers", rules};
