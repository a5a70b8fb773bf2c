/* warm_up.h: start-up work that most programs would repeat, done once in their template. */
#ifndef VM_JDK_CORE_WARM_UP_H
#define VM_JDK_CORE_WARM_UP_H

#include "runtime/types.h"

/* False means an exception is pending. */
bool warm_up(Thread *t);

#endif
