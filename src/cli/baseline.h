/* Loading the run that others are held to. */
#pragma once

#include "trainvet/input.h"

/* The one run at `path`, read whole, or NULL. The caller frees it, and `files` in either case. */
struct run *load_baseline(const char *path, const struct parse_options *options, struct discovery *files,
                          struct error *error);
