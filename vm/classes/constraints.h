/* constraints.h: loader constraints (JVMS 5.3.4), which say that two loaders must agree on a name.
 */
#ifndef VM_CLASSES_CONSTRAINTS_H
#define VM_CLASSES_CONSTRAINTS_H

#include "classes/manifest.h"
#include "runtime/types.h"

/* Requires the loaders of a and b to agree on every class in a field or method descriptor. Returns
 * NULL if they can, or else the name of a type on which they already differ, in scratch memory.
 * Collects only if memory runs out, which leaves an exception pending. */
const char *constraints_impose(Thread *t, const Class *a, const Class *b, const char *descriptor);

/* Call with isolate->classes.lock held, before a loader lists cls. If a constraint binds the loader
 * to another class of that name, returns the other class. Otherwise binds the name to cls and
 * returns NULL. */
const Class *constraints_admit(Isolate *isolate, uint32_t loader_key, const Class *cls);

/* With the isolate paused: forgets the constraints' uses of the classes for which is_dead holds. */
void constraints_purge(Isolate *isolate, bool (*is_dead)(void *context, const Class *cls),
                       void *context);

void constraints_destroy(Isolate *isolate);

/* For a snapshot. The isolate is paused, and has just been collected. */
void constraints_save(Isolate *isolate, Manifest *manifest, OutBytes *out);

struct SavedConstraints {
    InBytes rings;
    NumberedClasses numbered;
};

#endif
