/* stuck.h: threads that cannot be killed, as they are in native code or in a system call that no
 * signal interrupts. Their isolate is given up: the host is told that it has ended, and its memory
 * is kept until they return. */
#ifndef VM_HOST_STUCK_H
#define VM_HOST_STUCK_H

#include "runtime/isolate.h"

/* Installs the handler of BLOCKING_SIGNAL. */
void stuck_init(void);

/* For the reaper, under the life's lock of a dying isolate. If nothing but stuck threads keeps it
 * from ending, adds that to its reason, takes from it what others could miss, and returns true. */
bool stuck_give_up(Isolate *isolate);

#endif
