#include "admin/supervisor/deployments.h"

#include "admin/support/error.h"

#include <stdlib.h>

bool deployments_open(Supervisor *supervisor, AtollError *error)
{
    supervisor->deployments = calloc(1, sizeof *supervisor->deployments);
    return supervisor->deployments || error_set(error, "out of memory");
}

void deployments_close(Supervisor *supervisor)
{
    (void)supervisor;
}

void deployments_free(Supervisor *supervisor)
{
    free(supervisor->deployments);
}
