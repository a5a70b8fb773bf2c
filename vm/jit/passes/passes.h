/* passes.h: the transformations of a graph, one in each file. pipeline.c gives their order.
 *
 * A pass starts from a graph that ir_check accepts. It may leave two kinds of loose end, which it
 * reports in its result and the pipeline ties up. */
#ifndef VM_JIT_PASSES_PASSES_H
#define VM_JIT_PASSES_PASSES_H

#include "jit/code/domain.h"
#include "jit/ir/ir.h"

typedef enum {
    LEFT_NOTHING,
    LEFT_REPLACEMENTS, /* It has called graph_replace, or made phis that may not be needed. */
    LEFT_NEW_EDGES,    /* It has added or removed edges, and perhaps done that too. */
} LooseEnds;

/* Folds constants, numbers values, forwards stores to loads, and removes tests whose outcome is
 * known. */
LooseEnds pass_simplify(Graph *g);

/* Replaces objects that do not escape with their fields. Leaves nothing only if it found none. */
LooseEnds pass_escape(Graph *g);

/* Moves invariant nodes and guards out of loops, and range checks with them. */
LooseEnds pass_hoist(Graph *g);

/* Removes nodes whose values nothing needs. */
LooseEnds pass_dead_code(Graph *g);

/* Finds the stores that need no write barrier. No node may move or be added after this. */
LooseEnds pass_barriers(Graph *g);

/* Gives places to the constant objects that the graph still loads; see code/held.h. False if the
 * domain has none left. */
bool pass_held_places(Graph *g, Domain *domain);

/* ---- These two tie up the loose ends. ---- */

/* Drops unreachable blocks, orders the rest, and finds dominators and loops. */
void pass_block_order(Graph *g);

/* Removes phis that have only one value to choose, and forwards all replacements. */
void pass_phis(Graph *g);

/* ---- An analysis ---- */

/* By the index of each loop's header, the alias classes that the loop may change. */
uint64_t *pass_loop_kills(Graph *g);

#endif
