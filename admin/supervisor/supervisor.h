/* supervisor.h: starts and ends the supervisor, which launches, watches and restarts programs.
 *
 * It lives on the event loop and never waits: launching and removing folders happen on workers, and
 * what must be kept goes to the store's queue. One timer serves all runs, and a quiet run costs the
 * timer nothing. */
#ifndef ADMIN_SUPERVISOR_SUPERVISOR_H
#define ADMIN_SUPERVISOR_SUPERVISOR_H

#include "admin/supervisor/state.h"

/* Takes over from the previous server: names stay taken, and supervised programs start again.
 * Waits for the disk, so call it before the loop runs. */
bool supervisor_start(Supervisor *supervisor, AtollError *error);

/* Call when the tunables have changed. */
void supervisor_reconfigure(Supervisor *supervisor);

/* Unloads every run for a shutdown. Names and supervision pass to the next server. */
void supervisor_close(Supervisor *supervisor, int64_t grace_ns);

/* No run may be alive. */
void supervisor_free(Supervisor *supervisor);

#endif
