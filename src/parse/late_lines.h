/* A buffer lets the Trainer's lines out in bursts, long after its bar has passed their steps. */
#pragma once

#include "parse/track.h"

/* Moves the points of such lines back to where their epochs say that they belong. May be repeated. */
void place_late_lines(struct track *track);
