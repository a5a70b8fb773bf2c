/* translate.h: from verified bytecode to the interpreter's code. */
#ifndef VM_INTERP_TRANSLATE_H
#define VM_INTERP_TRANSLATE_H

#include "runtime/types.h"

/* Publishes the code and entry of a method that is not abstract. Any thread may call it, more than
 * once, and it neither collects nor throws. False if the method is too large for the memory that
 * the isolate has left. */
bool translate_method(Thread *t, const Method *method);

#endif
