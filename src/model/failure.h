/* What an EVENT_FAILURE knows. */
#pragma once

#include "trainvet/event.h"

struct failure {
    char *exception;
};

void failure_free(struct failure *failure);
