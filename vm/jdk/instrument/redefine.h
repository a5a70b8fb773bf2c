/* redefine.h: changing classes that an isolate has loaded, while its threads run. */
#ifndef VM_JDK_INSTRUMENT_REDEFINE_H
#define VM_JDK_INSTRUMENT_REDEFINE_H

#include "runtime/class.h"
#include "runtime/handle.h"

bool redefine_accepts(const Class *cls);

/* Gives new versions to all the classes in a Class[], or to none. files is an Object[] with a
 * byte[] for each class or, to retransform them, null. May run Java code and collect, and fail with
 * an exception pending. */
void redefine_classes(Thread *t, Handle mirrors, Handle files);

#endif
