/* own_threads.h: tells whether the process has threads that the VM has not started. */
#ifndef VM_OS_OWN_THREADS_H
#define VM_OS_OWN_THREADS_H

#include <stdbool.h>

/* Every thread that the VM starts calls the first as it begins, and the second as it ends. */
void own_threads_enter(void);
void own_threads_leave(void);

/* True only if the process has no others, besides its first. One of the VM's that is beginning or
 * ending looks like another, so this waits a moment before it says no. */
bool own_threads_are_all(void);

#endif
