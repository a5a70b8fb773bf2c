/* null_message.h: says what was null when an instruction threw NullPointerException (JEP 358). */
#ifndef VM_INTERP_NULL_MESSAGE_H
#define VM_INTERP_NULL_MESSAGE_H

#include "runtime/types.h"

/* Modified UTF-8 for the caller to free; NULL if the instruction at bci does not itself throw
 * NullPointerException, or if memory runs out. */
char *null_message(const Method *method, unsigned bci);

#endif
