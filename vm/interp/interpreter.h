/* interpreter.h: running methods. */
#ifndef VM_INTERP_INTERPRETER_H
#define VM_INTERP_INTERPRETER_H

#include "runtime/class.h"

/* See call_method. */
Value interpreter_call(Thread *t, const Method *method, const Value *args);

/* The same in steps, for a caller that fills in the slots itself. The first returns where the
 * arguments go, or NULL if it throws. The second runs the method or, if that is NULL, goes on with
 * the frames that have been pushed meanwhile. It returns the first two slots. */
Slot *interpreter_open_call(Thread *t, const Method *method);
uint64_t interpreter_close_call(Thread *t, const Method *method, Frame *caller);

/* Pushes what a C caller needs, with no check of the stack. */
void interpreter_push_caller(Thread *t, Slot *slots);

/* Pushes a frame that is at the instruction with this index, and leaves its slots as they are. */
void interpreter_push_frame(Thread *t, MethodData *data, uint32_t position, Slot *slots);

/* The entry of every method until it is first called. */
const Instruction *interpreter_first_entry(void);

uint32_t interpreter_frame_slots(const MethodInfo *method);

/* For a collection that has moved class states: points a paused thread's frames at them again. */
void interpreter_relink(Thread *t);

#endif
