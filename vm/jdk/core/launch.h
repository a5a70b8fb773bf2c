/* launch.h: the end of the main thread's body, for one that has been restored. */
#ifndef VM_JDK_CORE_LAUNCH_H
#define VM_JDK_CORE_LAUNCH_H

#include "runtime/thread.h"

/* Goes on after what t->library.role says. `called` is the method that has just ended, if any. */
void launch_resume(Thread *t, const Method *called);

#endif
