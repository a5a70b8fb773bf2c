/* translate.h: from verified bytecode to the interpreter's code. */
#ifndef VM_INTERP_TRANSLATE_H
#define VM_INTERP_TRANSLATE_H

#include "runtime/types.h"

/* Publishes the code and entry of a method that is not abstract. Needs no isolate, and any thread
 * may call it, more than once. False if memory runs out or the method is too large. */
bool translate_method(const Method *method);

#endif
