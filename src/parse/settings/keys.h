/* Settings given as a key and a value: config dumps, argument lists and echoed command lines. */
#pragma once

#include "parse/settings/setup.h"

struct key_tables *key_tables_new(void);
void key_tables_free(struct key_tables *tables);
/* Gives the same answer for a line and for its shape. */
bool key_tables_want(const struct key_tables *tables, struct span text);
/* True if the line holds nothing but settings. */
bool keys_read(struct key_tables *tables, struct setup *setup, const struct line *line);
