/* bridge.h: JNI, as the rest of the VM sees it.
 *
 * Native code runs as a blocking call does (see runtime/threads/blocking.h), so it never delays a
 * collection. An isolate that loads no library has no JNI state. */
#ifndef VM_JDK_JNI_BRIDGE_H
#define VM_JDK_JNI_BRIDGE_H

#include "runtime/types.h"

/* Runs a native method that the VM does not implement, or throws UnsatisfiedLinkError. */
Value jni_call(Thread *t, const Method *method, const Slot *args);

#endif
