/* constraints.h: loader constraints (JVMS 5.3.4), which say that two loaders must agree on a name.
 */
#ifndef VM_CLASSES_CONSTRAINTS_H
#define VM_CLASSES_CONSTRAINTS_H

#include "runtime/types.h"

/* Requires the loaders of a and b to agree on every class in a field or method descriptor. Returns
 * NULL, or as scratch memory the type on which they already differ. Collects only if memory runs
 * out, which leaves an exception pending. */
const char *constraints_impose(Thread *t, const Class *a, const Class *b, const char *descriptor);

/* With the class lock held: notes that a loader gives cls for its name and returns NULL, or
 * returns the other class that it is bound to give. */
const Class *constraints_admit(Isolate *isolate, uint32_t loader_key, const Class *cls);

/* In a pause: forgets what concerns the classes for which is_dead holds. */
void constraints_purge(Isolate *isolate, bool (*is_dead)(void *context, const Class *cls),
                       void *context);

void constraints_destroy(Isolate *isolate);

#endif
