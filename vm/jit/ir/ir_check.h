/* ir_check.h: the checker of a graph. */
#ifndef VM_JIT_IR_IR_CHECK_H
#define VM_JIT_IR_IR_CHECK_H

#include "jit/ir/ir.h"

/* Breaks an invariant if the graph breaks a rule of ir.h. Its blocks must be in order, and its
 * replacements forwarded. */
void ir_check(Graph *g);

#endif
