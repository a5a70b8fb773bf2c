/* monitors.h: virtual threads that give up their carrier while they wait for a monitor, or in it.
 * That is so from 25 on. runtime/library.h has the rest. */
#ifndef VM_JDK_VIRTUAL_MONITORS_H
#define VM_JDK_VIRTUAL_MONITORS_H

#include "runtime/threads/mount.h"

/* Throws unless VirtualThread numbers its states as expected. */
void monitors_check_states(Thread *t, const Class *cls);

/* Object.wait, for a thread that holds the monitor; 0 means no time limit. Does nothing if the
 * thread cannot unmount. Otherwise it leaves death pending; see continuation_leave. */
void monitors_wait(Thread *t, Handle object, int64_t millis);

/* continuation_resume for a thread whose chunk has a ticket. It stays frozen unless it gets the
 * lock. */
void monitors_resume(Thread *t, Mount *mount);

#endif
