/* caller.h: the process on whose behalf a run was started, and whose surroundings it takes.
 *
 * A run's spec is JSON that is stored, so it has no environment, and its text is made UTF-8. The
 * isolate gets the command itself, byte for byte. */
#ifndef ADMIN_SUPERVISOR_CALLER_H
#define ADMIN_SUPERVISOR_CALLER_H

#include "admin/cells/guest.h"
#include "admin/jdks/choice.h"

typedef struct Caller Caller;

typedef struct {
    JdkMenu menu;     /* Those of the server's that it may get. */
    int home_release; /* That of the one for which its java_home stands; or 0. */
} CallerJdks;

/* Of the command, only these count: the program, classpath, args, vm_options, env, cwd, java_home,
 * caller, limits.open_files and files.is_confined. They are copied, and the line's descriptor is
 * taken. NULL if out of memory. */
Caller *caller_new(const AtollSpec *command, CallerJdks jdks);

/* Whether its run has a use for a folder of its own. */
bool caller_needs_folder(const Caller *caller);

const JdkMenu *caller_menu(const Caller *caller);

/* Puts the command in the spec of the caller's run, which borrows it until caller_forget_command.
 * False if out of memory. These three are for a worker. */
bool caller_fill_spec(Caller *caller, AtollSpec *spec);

/* Once spec->release has been chosen. */
void caller_fit_home(const Caller *caller, AtollSpec *spec);
void caller_forget_command(Caller *caller);

/* The caller's run has ended, launched or not; or it has got none. Event loop only. */
void caller_release(Caller *caller);

#endif
