/* replacement.h: what an agent's changes mean for code that was frozen meanwhile. */
#ifndef VM_JIT_REPLACEMENT_H
#define VM_JIT_REPLACEMENT_H

#include "jit/code/compiled_method.h"

/* Whether a frame of this code must be deoptimised before it goes on. */
bool replacement_has_outdated(const Isolate *isolate, const Compiled *code);

#endif
