/* call.h: calling Java from C.
 *
 * Every call may collect, so an Object pointer among the arguments is stale afterwards; the call
 * itself roots them first. If the method throws, the result is zero and the exception pending. */
#ifndef VM_RUNTIME_CALL_H
#define VM_RUNTIME_CALL_H

#include "runtime/types.h"

/* Runs exactly this method, whose class must be linked. args has one entry for each parameter,
 * after the receiver if there is one. */
Value call_method(Thread *t, const Method *method, const Value *args);

/* These find a method by name and take its arguments as C does: Object * for references, int for
 * the types up to int, int64_t for long, and double for float and double. They do nothing while
 * an exception is pending. Named classes belong to the bootstrap loader, and are initialised. */
Value call_static(Thread *t, const char *class_name, const char *name, const char *descriptor, ...);
Value call_virtual(Thread *t, Object *receiver, const char *name, const char *descriptor, ...);
Object *call_new(Thread *t, const char *class_name, const char *descriptor, ...);

/* Runs a constructor on an object that has been allocated already. */
void call_constructor(Thread *t, Object *object, const char *descriptor, ...);

#endif
