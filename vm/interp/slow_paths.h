/* slow_paths.h: what the interpreter's loop does not do itself.
 *
 * Each function works on the current instruction of the thread's innermost frame. All may collect,
 * and fail with an exception pending. */
#ifndef VM_INTERP_SLOW_PATHS_H
#define VM_INTERP_SLOW_PATHS_H

#include "interp/code.h"

/* Sets the link or constant that the instruction found empty. */
bool slow_link(Thread *t);

/* Serves a poll, at which an exception from Thread.stop may arrive too. */
bool slow_attend(Thread *t);

bool slow_load_dynamic(Thread *t);
bool slow_call_foreign(Thread *t);
Object *slow_new_object(Thread *t, const Class *cls);

/* The method that an interface link selects for an instance of receiver. */
const Method *slow_select(Thread *t, const Class *receiver, Link link);

/* For a method that could not be entered, whose frame has been popped again. */
void slow_throw_unrunnable(Thread *t, const Method *method, const Slot *args);

bool slow_begin_locking(Thread *t);
bool slow_end_locking(Thread *t);
bool slow_monitor_exit(Thread *t);

/* For a method handle whose target is one of MethodHandle's own linkTo methods. */
void slow_throw_linker(Thread *t, const Method *method);

void slow_throw_index(Thread *t, const Object *array, int32_t index);
void slow_throw_cast(Thread *t, const Class *cls, const Class *target);
void slow_throw_receiver(Thread *t, const Class *cls, const Class *interface);
void slow_throw_array_store(Thread *t, const Class *cls);

/* Pops frames until one handles the pending exception, and sets that one up to go on. Returns
 * false on reaching the C code that called Java. */
bool slow_unwind(Thread *t);

#endif
