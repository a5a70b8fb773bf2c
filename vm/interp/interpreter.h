/* interpreter.h: running methods. */
#ifndef VM_INTERP_INTERPRETER_H
#define VM_INTERP_INTERPRETER_H

#include "runtime/class.h"

/* See call_method in runtime/call.h. */
Value interpreter_call(Thread *t, const Method *method, const Value *args);

/* interpreter_call in two steps, for a caller that fills in the slots itself. interpreter_open_call
 * returns where the arguments go, or NULL if it throws. interpreter_close_call runs the method or,
 * if that is NULL, resumes the frames that have been pushed since. It returns the first two slots,
 * which hold the result. caller is t->stack.frame as it was before the first step. */
Slot *interpreter_open_call(Thread *t, const Method *method);
uint64_t interpreter_close_call(Thread *t, const Method *method, Frame *caller);

/* What those slots stand for, in a method whose result is of this kind. */
Value interpreter_result(const Thread *t, char kind, uint64_t result);

/* Pushes the Frame that stands for a C caller, without checking for stack overflow. */
void interpreter_push_caller(Thread *t, Slot *slots);

/* Says that the Frame just pushed stands for no more than a call from compiled code. The second is
 * true of the other Frames that stand for C code, which pin a continuation. */
void interpreter_mark_passage(Thread *t);
bool interpreter_is_c_caller(const Frame *frame);

/* Pushes a frame that is at the instruction with this index, and leaves its slots as they are. data
 * may be NULL. */
void interpreter_push_frame(Thread *t, const Method *method, MethodData *data, uint32_t position,
                            Slot *slots);

/* Call once for a new method area, before any class is derived. False if there is no room. */
bool interpreter_init(void);

/* The entry of every method until it is first called. */
const Instruction *interpreter_first_entry(void);

uint32_t interpreter_frame_slots(const MethodInfo *method);

/* For a collection that has moved class states: updates the `links` of a paused thread's frames,
 * which may point into those states. */
void interpreter_relink(Thread *t);

#endif
