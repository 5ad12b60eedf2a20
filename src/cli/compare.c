#include "cli/request.h"

int command_compare(struct request *request)
{
    (void)request;
    return EXIT_TROUBLE;
}
