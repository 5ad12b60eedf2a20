#include "cli/request.h"

int command_plot(struct request *request)
{
    (void)request;
    return EXIT_TROUBLE;
}
