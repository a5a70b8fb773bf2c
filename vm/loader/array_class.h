/* array_class.h: the classes that the VM makes itself: arrays and primitive types (JVMS 5.3.3). */
#ifndef VM_LOADER_ARRAY_CLASS_H
#define VM_LOADER_ARRAY_CLASS_H

#include "runtime/types.h"

/* Makes the primitive types and their arrays. Call once, when the root classes are there. */
bool array_class_init(void);

/* By descriptor, V included; NULL for any other letter. */
const Class *primitive_class(char kind);

/* The class of arrays of component. Collects only if it fails, with an exception pending. */
const Class *array_class_of(Thread *t, const Class *component);

#endif
