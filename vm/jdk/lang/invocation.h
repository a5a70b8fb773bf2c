/* invocation.h: making instances on behalf of reflection, Unsafe and JNI. */
#ifndef VM_JDK_LANG_INVOCATION_H
#define VM_JDK_LANG_INVOCATION_H

#include "classes/link.h"

/* Initialises cls and allocates an instance, without running a constructor. NULL means that an
 * exception is pending, which is InstantiationException if cls can have no instances. */
Object *invocation_allocate(Thread *t, const Class *cls, InitTrigger trigger);

/* For snapshots. The first says whether a native method with these slots is reflection's, and is
 * waiting for the method that it was asked to call. The second is the rest of that native, whose
 * frame is the innermost, once the call has given this result or thrown. */
bool invocation_has_called(const Thread *t, const Method *native, const Slot *slots,
                           const Method *called);
Object *invocation_finish(Thread *t, const Method *called, uint64_t result);

#endif
