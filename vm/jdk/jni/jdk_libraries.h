/* jdk_libraries.h: the JDK's own native libraries.
 *
 * Those of java.base and a few other modules are never opened, since their natives are part of the
 * VM. The self-contained ones, such as those that draw, are loaded as a program's are, and so need
 * allow.jni. Without it, loading one does nothing, so that classes such as java.awt.Color work. */
#ifndef VM_JDK_JNI_JDK_LIBRARIES_H
#define VM_JDK_JNI_JDK_LIBRARIES_H

#include "runtime/types.h"

/* Whether the natives of the library with this file name are part of the VM. */
bool jdk_library_is_built_in(const char *file_name);

/* Whether the isolate only pretends to load the library at this canonical path. */
bool jdk_library_is_skipped(const Thread *t, const char *path);

/* What a module's natives are for, as users know it, if the JDK's libraries serve them. Otherwise
 * NULL. */
const char *jdk_library_facility(const char *module);

/* For an isolate without allow.jni. False unless the JDK's libraries serve the method. Otherwise it
 * throws UnsatisfiedLinkError, or does nothing if the method only prepares for others. */
bool jdk_library_refuse(Thread *t, const Method *method);

#endif
