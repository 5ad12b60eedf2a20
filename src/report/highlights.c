#include "report/summary.h"

size_t find_highlights(const struct diagnosis *diagnosis, struct highlight highlights[MAX_HIGHLIGHTS])
{
    (void)diagnosis;
    (void)highlights;
    return 0;
}
