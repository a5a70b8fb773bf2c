#include "admin/supervisor/deployments.h"

#include "admin/supervisor/lineage.h"
#include "admin/supervisor/ports.h"
#include "admin/supervisor/probe.h"
#include "admin/supervisor/starts.h"
#include "admin/supervisor/trial.h"
#include "admin/support/error.h"

#include <stdlib.h>
#include <unistd.h>

static void on_knock(Berths *berths)
{
    Run *run = lineage_current(CONTAINER_OF(berths, Lineage, berths));
    if (run)
        starts_hurry(run);
}

bool deployments_open(Supervisor *supervisor, AtollError *error)
{
    Deployments *all = supervisor->deployments = malloc(sizeof *all);
    if (!all)
        return error_set(error, "out of memory");
    *all = (Deployments){.harbour = {supervisor->base, .knocked = on_knock},
                         .begin_trial = trial_begin};
    all->probe_socket = probe_reserve_port(&all->probe_port);
    return (starts_open(supervisor) || error_set(error, "out of memory")) &&
           desk_open(&all->desk, supervisor->base, ports_answer, supervisor, error);
}

void deployments_close(Supervisor *supervisor)
{
    for (Run *run = TAILQ_FIRST(&supervisor->runs); run; run = TAILQ_NEXT(run, link))
        ports_give_up(run);
}

void deployments_free(Supervisor *supervisor)
{
    Deployments *all = supervisor->deployments;
    if (!all)
        return;
    starts_free(supervisor);
    deployments_close(supervisor);
    desk_close(&all->desk);
    if (all->probe_socket >= 0)
        close(all->probe_socket);
    free(all);
}
