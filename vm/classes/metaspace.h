/* metaspace.h: what an isolate's classes count against limits.metaspace_bytes.
 *
 * A class counts with all that its space holds when the isolate starts to use it, and with whatever
 * the isolate adds. Those in the method area do not count, since the JDK's size bounds them. */
#ifndef VM_CLASSES_METASPACE_H
#define VM_CLASSES_METASPACE_H

#include "runtime/types.h"

/* Throws OutOfMemoryError, and returns false. */
bool metaspace_throw(Thread *t);

/* These collect if there is no room. False means that an exception is pending. */

bool metaspace_take(Thread *t, size_t bytes);

/* For bytes that are added to the space of a class in use, and go back when it is unloaded. */
bool metaspace_take_for(Thread *t, const Class *cls, size_t bytes);

/* Whether the isolate may have one more of the process's class ids. */
bool metaspace_admit_class(Thread *t);

/* These neither collect nor throw. In exchange they may go a little past the limit, which also lets
 * a program that has reached it run the classes that it has. */

bool metaspace_overdraw(Isolate *isolate, size_t bytes);
bool metaspace_overdraw_for(const Thread *t, const Class *cls, size_t bytes);

void metaspace_give_back(Isolate *isolate, size_t bytes);

#endif
