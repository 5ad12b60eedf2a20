/* Log text that is safe to show to other people. */
#pragma once

#include "trainvet/base.h"

/* As clean_copy(), without outer spaces, with secrets masked, and cut where an environment dump begins. */
char *quotable(struct span text, size_t limit);
