/* object.h: the end of Object.wait, for a thread that has been restored. */
#ifndef VM_JDK_LANG_OBJECT_H
#define VM_JDK_LANG_OBJECT_H

#include "runtime/thread.h"

/* Once the thread has the monitor again. May throw. */
void object_end_wait(Thread *t);

#endif
