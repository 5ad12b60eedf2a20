/* The order in which findings are told. */
#pragma once

#include "trainvet/diagnosis.h"

/*
 * Sorts the gravest story first, each cause directly before its symptoms. A launch's findings must stand
 * together. Afterwards every `because` names a finding of the same launch that comes earlier.
 */
void order_findings(struct diagnosis *diagnosis);
