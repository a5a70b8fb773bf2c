/* warm_reflection.h: the part of a warm template that reflection needs from 21 on. */
#ifndef VM_JDK_CORE_WARM_REFLECTION_H
#define VM_JDK_CORE_WARM_REFLECTION_H

#include "runtime/types.h"

/* Reflection there goes through method handles, for each shape of which the library generates
 * classes. This has it do so for the common shapes. May collect and throw. */
void warm_reflection(Thread *t);

#endif
