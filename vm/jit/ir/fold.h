/* fold.h: constant folding and algebra on single nodes, for the builder and the passes. */
#ifndef VM_JIT_IR_FOLD_H
#define VM_JIT_IR_FOLD_H

#include "jit/ir/ir.h"

/* Returns an existing node or a constant that has the same value. Otherwise returns the node
 * itself, which it may have simplified in place. */
Node *fold_node(Graph *g, Node *node);

typedef enum { TRUTH_FALSE = false, TRUTH_TRUE = true, TRUTH_UNKNOWN } Truth;

/* Decides a test if it can. It also simplifies the test in place, and puts any constant on the
 * right. The inputs may be REFINE nodes, whose knowledge it uses. */
Truth fold_test(Graph *g, Test *test);

bool fold_is_non_negative(const Node *node);

#endif
