#include "rules/context.h"

static const struct rule *const rules[] = {NULL};

const struct rule_group speed_rules = {"Speed", rules};
