#include "cli/request.h"

int command_metrics(struct request *request)
{
    (void)request;
    return EXIT_TROUBLE;
}
