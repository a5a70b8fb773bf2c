/* array_class.h: the classes that the VM makes itself: arrays and primitive types (JVMS 5.3.3).
 *
 * Array classes of up to three dimensions lie in their element class's space, and last as long as
 * that class. A *deep* array class has more dimensions, and a program can ask for 252 of them for
 * each class that it can name. So each deep array class has a space of its own, and lives only
 * while some isolate has a state for it. */
#ifndef VM_CLASSES_ARRAY_CLASS_H
#define VM_CLASSES_ARRAY_CLASS_H

#include "runtime/types.h"

/* Makes the primitive types and their arrays. Call once, after Object, Cloneable and Serializable
 * have been derived. */
bool array_class_init(void);

/* The class of arrays of component. May collect, and returns NULL with an exception pending. */
const Class *array_class_of(Thread *t, const Class *component);

/* Like array_class_of, but NULL if that would have to make the class or, for a deep array class,
 * this isolate's state for it. Never collects. */
const Class *array_class_peek(const Thread *t, const Class *component);

/* Needs no isolate. The caller becomes a user of the result, which is NULL when out of memory. */
const Class *array_class_take(const Class *component);

#endif
