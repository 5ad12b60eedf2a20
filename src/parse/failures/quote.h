/* Log text that is safe to show to other people. */
#pragma once

#include "trainvet/base.h"

/* As clean_copy(), without outer spaces, with secrets masked, and cut where an environment dump begins. */
char *quotable(struct span text, size_t limit);
/* The same for a line of source, where only a literal can be a secret: `token = next(tokens)` stays. */
char *quotable_code(struct span text, size_t limit);
