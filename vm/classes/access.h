/* access.h: access control (JVMS 5.4.4).
 *
 * All of these may run Java code and collect. A check returns false with an exception pending. */
#ifndef VM_CLASSES_ACCESS_H
#define VM_CLASSES_ACCESS_H

#include "runtime/types.h"

bool access_check_class(Thread *t, const Class *from, const Class *target);

/* For the supertypes of a class that is being defined. */
bool access_check_supertype(Thread *t, const Class *cls, const Class *supertype);

/* `named` is the class that the symbolic reference names. */
bool access_check_field(Thread *t, const Class *from, const Class *named, const Field *field);
bool access_check_method(Thread *t, const Class *from, const Class *named, const Method *method);

/* A class whose NestHost is not valid is its own host. NULL means an exception is pending. */
const Class *access_nest_host(Thread *t, const Class *cls);

#endif
