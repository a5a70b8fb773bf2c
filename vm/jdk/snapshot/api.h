/* api.h: CRaC's API, in the package jdk.crac. An isolate has it only if it wants a snapshot. */
#ifndef VM_JDK_SNAPSHOT_API_H
#define VM_JDK_SNAPSHOT_API_H

#include "runtime/class.h"

/* Whether the VM has the native methods of this class, though it is not of the image. */
bool api_has_natives(const Class *cls);

/* Whether this is the native method that takes a snapshot. */
bool api_is_capture(const Method *method);

bool api_is_loaded(Thread *t);

#endif
