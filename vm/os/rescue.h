/* rescue.h: giving up work that has touched a page which cannot be read back from disk.
 *
 * Such a touch can come at any instruction, so the work is left by longjmp. The locks that it has
 * taken are released, and what else it has acquired is leaked. So code that touches paged memory
 * under a lock which isolates share must read before it changes what the lock guards. */
#ifndef VM_OS_RESCUE_H
#define VM_OS_RESCUE_H

#include <stdbool.h>

typedef void RescuedWork(void *context);

/* False if the work was given up. Attempts may nest. */
bool rescue_attempt(RescuedWork *work, void *context);

/* Gives up the calling thread's innermost attempt. If it has none, this releases all of its locks
 * and returns. A signal handler may call it. */
void rescue_escape(void);

#endif
