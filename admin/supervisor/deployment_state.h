/* deployment_state.h: what the parts that start and replace programs share. deployments.h starts
 * and ends them. Event loop only. */
#ifndef ADMIN_SUPERVISOR_DEPLOYMENT_STATE_H
#define ADMIN_SUPERVISOR_DEPLOYMENT_STATE_H

#include "admin/ports/berths.h"
#include "admin/ports/desk.h"
#include "admin/supervisor/state.h"

/* See starts.h. */
typedef struct {
    TAILQ_HEAD(StartQueue, StartSlot) waiting; /* The next to start comes first. */
    struct StartQueue starting;
    struct event *round;
} Starts;

typedef struct Deployments {
    PortDesk desk;
    Harbour harbour;
    int probe_socket; /* Keeps probe_port from other use. */
    uint16_t probe_port;
    Starts starts;
    void (*begin_trial)(Run *run); /* A trial loads programs, and so lies above program.h. */
} Deployments;

#endif
