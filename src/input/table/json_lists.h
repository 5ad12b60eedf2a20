/* A JSON object that holds a list for each metric, as a dump of Keras's history does. */
#pragma once

#include <cjson/cJSON.h>

#include "input/table/table.h"

/* Adds a row for each place in the lists, whose numbers must be strings. False for any other object. */
bool json_lists_add(struct table *table, const cJSON *object, uint32_t line);
