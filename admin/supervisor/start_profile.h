/* start_profile.h: the profile with which a run begins, on its way from the VM to the store.
 *
 * It ends when the run is ready, when its time to get ready is up, or with the run. */
#ifndef ADMIN_SUPERVISOR_START_PROFILE_H
#define ADMIN_SUPERVISOR_START_PROFILE_H

#include "admin/supervisor/state.h"

/* These two are for the event loop and a live run. Only the first to take effect does anything. The
 * second is for a run whose isolate has just ended with this status. */
void start_profile_end(Run *run);
void start_profile_end_with_run(Run *run, const AtollStatus *status);

/* For the event loop: whether the VM may still have it. If so, the run can be pinned. */
bool start_profile_is_in_vm(const Run *run);

/* For a worker and a pinned run: the profile so far, whose data is for free. That is NULL if the
 * run has none or it is in the store by now. */
ProfileRow start_profile_read(const Run *run);

#endif
