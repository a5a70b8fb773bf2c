/* ir_print.h: a graph as text, for people who work on the compiler. */
#ifndef VM_JIT_IR_IR_PRINT_H
#define VM_JIT_IR_IR_PRINT_H

#include <stdio.h>

#include "jit/ir/ir.h"

/* Prints the blocks that pass_block_order last found. In a debugger: call ir_print(g, stderr). */
void ir_print(const Graph *g, FILE *out);

#endif
