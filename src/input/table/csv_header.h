/* Tells a table's header from a line of text. */
#pragma once

#include "input/table/csv_row.h"
#include "input/table/table.h"

/* The commonest of comma, semicolon and tab outside quotes; a comma if there is none. */
char guess_delimiter(struct span line);

/* Fills `names` if every cell of `row` could name a column. `path` names TensorBoard's curve. */
bool read_header(const struct csv_row *row, const char *path, struct names *names);

/* Whether a name speaks of steps, losses or scores. */
bool names_training(const struct names *names);
