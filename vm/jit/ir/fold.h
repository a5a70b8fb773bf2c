/* fold.h: constant folding and algebra on single nodes, for the builder and the passes. */
#ifndef VM_JIT_IR_FOLD_H
#define VM_JIT_IR_FOLD_H

#include "jit/ir/ir.h"

/* An existing node or a constant with the same value, or else the node itself, perhaps simpler. */
Node *fold_node(Graph *g, Node *node);

typedef enum { TRUTH_FALSE = false, TRUTH_TRUE = true, TRUTH_UNKNOWN } Truth;

/* Also simplifies the test, and puts a constant on its right. Its inputs may be refinements. */
Truth fold_test(Graph *g, Test *test);

bool fold_is_non_negative(const Node *node);

#endif
