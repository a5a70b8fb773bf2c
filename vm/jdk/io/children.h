/* children.h: the processes that an isolate starts. Those of a hosted isolate die with it. */
#ifndef VM_JDK_IO_CHILDREN_H
#define VM_JDK_IO_CHILDREN_H

#include "jdk/io/system.h"

/* Whether a child of this process is one that the isolate started and has not yet reaped. */
bool children_include(const Thread *t, pid_t pid);

#endif
