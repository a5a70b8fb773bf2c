/* invocation.h: making instances on behalf of reflection, Unsafe and JNI. */
#ifndef VM_JDK_LANG_INVOCATION_H
#define VM_JDK_LANG_INVOCATION_H

#include "classes/link.h"

/* Initialises cls and allocates an instance, without running a constructor. NULL means that an
 * exception is pending, which is InstantiationException if cls can have no instances. */
Object *invocation_allocate(Thread *t, const Class *cls, InitTrigger trigger);

#endif
