#include "cli/request.h"

int command_pipe(struct request *request)
{
    (void)request;
    return EXIT_TROUBLE;
}
