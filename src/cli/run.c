#include "cli/request.h"

int command_run(struct request *request)
{
    (void)request;
    return EXIT_TROUBLE;
}
