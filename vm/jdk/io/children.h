/* children.h: the processes that an isolate starts. Those of a hosted isolate die with it. */
#ifndef VM_JDK_IO_CHILDREN_H
#define VM_JDK_IO_CHILDREN_H

#include "jdk/io/system.h"

/* Whether a child of this process is one that the isolate started and has not yet reaped. */
bool children_include(const Thread *t, pid_t pid);

/* Runs a command in the shell, with the isolate's environment and streams, and waits for it.
 * Returns 0 or an errno value, and may leave an exception pending. May collect. */
int children_run_command(Thread *t, const char *command);

#endif
