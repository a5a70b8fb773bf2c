/* access.h: what the foreign API lets an isolate reach.
 *
 * One without allow.jni is refused as java refuses a module whose native access is denied, since
 * libraries are prepared for that. It may still give a size to an address in its own memory. */
#ifndef VM_JDK_FOREIGN_ACCESS_H
#define VM_JDK_FOREIGN_ACCESS_H

#include "runtime/class.h"

/* False, with an IllegalCallerException pending that names `what`, without allow.jni. */
bool foreign_require_permission(Thread *t, const char *what);

/* Whether a method of the bootstrap loader gets the trait METHOD_TAKES_RANGE. */
bool foreign_takes_range(const char *class_name, const MethodInfo *method);

#endif
