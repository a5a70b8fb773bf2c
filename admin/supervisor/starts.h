/* starts.h: lets supervised programs start a few at a time.
 *
 * If hundreds start at once, none is of use until nearly all are. So about as many as there are
 * processors have a slot, each until it is ready and, unless it was restored, has stopped loading
 * classes. The others wait: first those for which a connection waits, then by priority. Event loop
 * only. */
#ifndef ADMIN_SUPERVISOR_STARTS_H
#define ADMIN_SUPERVISOR_STARTS_H

#include "admin/supervisor/deployment_state.h"

/* False if out of memory. Free it in either case. */
bool starts_open(Supervisor *supervisor);
void starts_free(Supervisor *supervisor);

/* As stages_confirm, but a supervised run waits for a slot. What it replaces runs on meanwhile. One
 * that a client has asked for goes before those of its priority that the server starts by itself.
 */
void starts_request(Run *run, bool is_asked_for);

/* Says that a connection waits for the run. */
void starts_hurry(Run *run);

#endif
