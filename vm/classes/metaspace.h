/* metaspace.h: what an isolate's classes count against limits.metaspace_bytes.
 *
 * An isolate is charged for all that a class's space holds when it starts to use the class, and for
 * whatever it adds to that space later. Classes in the method area do not count, since the JDK's
 * size bounds them. */
#ifndef VM_CLASSES_METASPACE_H
#define VM_CLASSES_METASPACE_H

#include "os/space.h"
#include "runtime/types.h"

/* A space for one class that the isolate defines. NULL when out of memory. */
Space *metaspace_new_space(Isolate *isolate);

/* Throws OutOfMemoryError, and returns false. */
bool metaspace_throw(Thread *t);

/* The next three collect if there is no room. False means that an exception is pending. */

bool metaspace_take(Thread *t, size_t bytes);

/* For bytes that are added to the space of a class in use. They are given back when the class is
 * unloaded. */
bool metaspace_take_for(Thread *t, const Class *cls, size_t bytes);

/* Whether the isolate may have one more of the process's class ids. */
bool metaspace_admit_class(Thread *t);

/* These neither collect nor throw. In exchange they may go a little past the limit, which also lets
 * a program at its limit go on running the classes that it has loaded. */

bool metaspace_overdraw(Isolate *isolate, size_t bytes);
bool metaspace_overdraw_for(const Thread *t, const Class *cls, size_t bytes);

void metaspace_give_back(Isolate *isolate, size_t bytes);

#endif
