#include "cli/request.h"

int command_watch(struct request *request)
{
    (void)request;
    return EXIT_TROUBLE;
}
