/* interpreter.h: running methods. */
#ifndef VM_INTERP_INTERPRETER_H
#define VM_INTERP_INTERPRETER_H

#include "runtime/class.h"

/* See call_method. */
Value interpreter_call(Thread *t, const Method *method, const Value *args);

/* The entry of every method until it is first called. */
const Instruction *interpreter_first_entry(void);

uint32_t interpreter_frame_slots(const MethodInfo *method);

/* For a collection that has moved class states: points a paused thread's frames at them again. */
void interpreter_relink(Thread *t);

#endif
