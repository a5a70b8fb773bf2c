/* ports.h: decides where a run's TCP ports lie, and which are held when no run has them.
 *
 * A row's known_ports lists what its program listens on, as berths_json writes it, so that the next
 * server can hold those ports before the program starts. Event loop only. */
#ifndef ADMIN_SUPERVISOR_PORTS_H
#define ADMIN_SUPERVISOR_PORTS_H

#include "admin/supervisor/deployment_state.h"

/* For a new run that has joined its lineage. previous may be NULL. */
void ports_prepare(Supervisor *supervisor, Run *run, const json_t *spec, const Run *previous);

/* A PortClerk, whose context is the supervisor. */
bool ports_answer(void *supervisor, PortVisit *visit);

/* For a run on trial: one of the ports that its spec maps, if it listens on none of them although
 * the version before was reached through a mapping; otherwise 0. */
int ports_find_neglected(const Run *run);

/* Whether the run's `ports` still have a private one that it has left. A cell tells of its
 * listeners by another way than of its ports, and that may take longer. */
bool ports_are_listed_stale(const Run *run);

/* Call once the run has ended and its future is decided. */
void ports_release(Run *run);

/* For a run that has passed its trial: closes what the version before had, and this has not taken.
 */
void ports_settle(Run *run);

/* Closes the program's vacant berths. */
void ports_give_up(const Run *run);

#endif
