/* stuck.h: threads that cannot be killed, as they are in native code or in a system call that no
 * signal interrupts. Their isolate is given up: the host is told that it has ended, and its memory
 * is kept until they return or, with native code, until the process ends. */
#ifndef VM_HOST_STUCK_H
#define VM_HOST_STUCK_H

#include "runtime/isolate.h"

/* Installs the handler of BLOCKING_SIGNAL. */
void stuck_init(void);

/* Called by the reaper for a dying isolate, with life.lock held. If only stuck threads keep the
 * isolate from ending, says so in the status's reason and returns true. It also frees what other
 * programs may need: the threads drop to idle priority and lose their descriptors, and the
 * isolate's child processes are killed. An isolate that only the hibernator or native code
 * still holds is given up too, and has nothing added to its reason. */
bool stuck_give_up(Isolate *isolate);

#endif
