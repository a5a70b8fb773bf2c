/* supertypes.h: whether a class may have the supertypes that it names (JVMS 5.3.5).
 *
 * These may run Java code and collect. False means an exception is pending. */
#ifndef VM_CLASSES_SUPERTYPES_H
#define VM_CLASSES_SUPERTYPES_H

#include "runtime/class.h"

bool supertypes_check_interface(Thread *t, const ClassFile *file, const Class *interface);

/* Every check but supertypes_check_interface, on a class that has its state but is not yet
 * defined. */
bool supertypes_check(Thread *t, const Class *cls);

#endif
