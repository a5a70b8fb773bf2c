/* relief.h: frees memory when the process is near its budget. A thread of its own drops what is
 * cached for later runs, and then collects isolates, the largest first. */
#ifndef VM_HOST_RELIEF_H
#define VM_HOST_RELIEF_H

#include "runtime/thread.h"

/* Takes AtollOptions.trim_malloc. */
void relief_init(void (*trim_malloc)(void));

/* Calls that. An allocator that is left idle may never give back what has been freed. */
void relief_trim(void);

/* For a thread that the budget has refused: waits until all that can be freed elsewhere has been.
 * May collect. False means death is pending. */
bool relief_await(Thread *t);

#endif
