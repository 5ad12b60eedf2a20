/* A condition of --require, such as `mAP >= 0.35` or `finished`. */
#pragma once

#include "trainvet/rules.h"

/* NULL, with the reason in `error`, if `condition` is malformed. */
struct requirement *requirement_parse(const char *condition, struct error *error);
void requirement_free(struct requirement *requirement);
/* Both bound the same quantity from the same side. */
bool requirement_overrides(const struct requirement *requirement, const struct requirement *other);
