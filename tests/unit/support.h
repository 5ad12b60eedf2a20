/* What the unit tests share: cmocka, and a run built from text. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* the library has a function of that name */

#include "trainvet/parser.h"

/* Reads `log` as one file named train.log. `options` may be NULL. The caller frees the run. */
struct run *run_from_text(const char *log, const struct parse_options *options);
