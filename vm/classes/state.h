/* state.h: making a class's state and mirror in one isolate; see runtime/class_state.h. */
#ifndef VM_CLASSES_STATE_H
#define VM_CLASSES_STATE_H

#include "runtime/class_state.h"

/* These make what is missing, so they may collect. NULL means an exception is pending. */
ClassState *class_state(Thread *t, const Class *cls);
Object *class_mirror(Thread *t, const Class *cls);

/* A state for cls that is not yet in the table. May collect. */
ClassState *class_state_new(Thread *t, const Class *cls);

/* Enters a new state in the table, unless another thread was first, and returns the state that the
 * table holds. NULL means an exception is pending. Collects only if it fails. */
ClassState *class_state_install(Thread *t, ClassState *state);

/* Makes the mirror of a state that may not be installed yet. May collect. */
Object *class_state_make_mirror(Thread *t, ClassState *state);

#endif
