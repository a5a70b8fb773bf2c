/* caller.h: the process on whose behalf a run was started, and whose surroundings it takes. */
#ifndef ADMIN_SUPERVISOR_CALLER_H
#define ADMIN_SUPERVISOR_CALLER_H

#include "admin/cells/guest.h"

typedef struct Caller Caller;

/* As guest_start, for the caller's run. May change spec. On a worker. */
Guest *caller_start_guest(Caller *caller, Cells *cells, const char *cell, AtollSpec *spec,
                          void *context, AtollError *error);

/* The caller's run has ended, launched or not. Event loop only. */
void caller_release(Caller *caller);

#endif
