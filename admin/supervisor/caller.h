/* caller.h: the process on whose behalf a run was started, and whose surroundings it takes.
 *
 * A run's spec is JSON that is stored, so it has no environment, and its text is made UTF-8. The
 * isolate gets the command itself, byte for byte. */
#ifndef ADMIN_SUPERVISOR_CALLER_H
#define ADMIN_SUPERVISOR_CALLER_H

#include "admin/cells/guest.h"

typedef struct Caller Caller;

/* Of the command, only these count: the program, classpath, args, vm_options, env, cwd, java_home,
 * caller, limits.open_files and files.is_confined. They are copied, and the line's descriptor is
 * taken. NULL if out of memory. */
Caller *caller_new(const AtollSpec *command);

/* Whether its run has a use for a folder of its own. */
bool caller_needs_folder(const Caller *caller);

/* As guest_start, for the caller's run. May change spec. On a worker. */
Guest *caller_start_guest(Caller *caller, Cells *cells, const char *cell, AtollSpec *spec,
                          void *context, AtollError *error);

/* The caller's run has ended, launched or not; or it has got none. Event loop only. */
void caller_release(Caller *caller);

#endif
