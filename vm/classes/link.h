/* link.h: linking and initialising a class in one isolate (JVMS 5.4 and 5.5).
 *
 * Both may run Java code and collect. False means an exception is pending. */
#ifndef VM_CLASSES_LINK_H
#define VM_CLASSES_LINK_H

#include "runtime/class_state.h"
#include "runtime/timing/trigger.h"

/* Verifies and prepares cls and its supertypes. */
bool class_link(Thread *t, const Class *cls);

bool class_initialize_slow(Thread *t, const Class *cls, InitTrigger trigger);

/* Also succeeds if this very thread is in the middle of initialising cls. */
static inline bool class_initialize(Thread *t, const Class *cls, InitTrigger trigger)
{
    return class_is_initialized(t, cls) || class_initialize_slow(t, cls, trigger);
}

/* For a restored thread, once the initialiser that it was captured in has returned or thrown. */
bool class_finish_initializing(Thread *t, const Class *cls);

#endif
