/* unsupported.h: the native methods of those modules of the JDK that Atoll does not support. */
#ifndef VM_JDK_UNSUPPORTED_H
#define VM_JDK_UNSUPPORTED_H

#include "jdk/native.h"

/* What such a module's natives are for, as users know it. NULL for any other module. */
const char *unsupported_facility(const char *module);

/* For a method of such a module: a function that throws UnsatisfiedLinkError and names what is
 * missing, or does nothing if the method only prepares for other natives. Otherwise NULL. */
NativeFunction *unsupported_native(const Method *method);

#endif
