/* passes.h: the transformations of a graph, one in each file. compile.c gives their order. */
#ifndef VM_JIT_PASSES_PASSES_H
#define VM_JIT_PASSES_PASSES_H

#include "jit/ir/ir.h"

/* Drops unreachable blocks, orders the rest, and finds dominators and loops. The others need it to
 * have run since the last change to the edges. */
void pass_order(Graph *g);

/* Removes phis that choose among one value. */
void pass_phis(Graph *g);

/* Folds constants, numbers values, forwards stores to loads, and removes tests whose outcome is
 * known. Changes edges. */
void pass_simplify(Graph *g);

/* Replaces objects that do not escape with their fields. Says whether there were any. */
bool pass_escape(Graph *g);

/* Moves invariant nodes and guards out of loops, and range checks with them. */
void pass_hoist(Graph *g);

/* Removes nodes whose values nothing needs. */
void pass_dead_code(Graph *g);

/* Finds the stores that need no write barrier. Runs last. */
void pass_barriers(Graph *g);

/* Checks the invariants of ir.h. */
void ir_check(Graph *g);

/* For each block that heads a loop, by index, the alias classes that the loop may change. */
uint64_t *pass_loop_kills(Graph *g);

#endif
