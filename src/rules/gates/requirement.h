/* A condition of --require, such as `mAP >= 0.35` or `finished`. */
#pragma once

#include "trainvet/rules.h"

/* NULL, with the reason in `error`, if `condition` is malformed. */
struct requirement *requirement_parse(const char *condition, struct error *error);
void requirement_free(struct requirement *requirement);
