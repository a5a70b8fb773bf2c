/* pipeline.h: all the passes, in their order. Only for use within invariants_attempt. */
#ifndef VM_JIT_PASSES_PIPELINE_H
#define VM_JIT_PASSES_PIPELINE_H

#include "jit/passes/passes.h"

typedef struct {
    Graph *g;
    Domain *domain;
    bool checks_each_pass; /* Or else the graph is checked only at the end. */
} Pipeline;

/* Takes a graph from the front end, and makes it ready for the back end. False if the domain has no
 * room for it. */
bool pipeline_run(const Pipeline *p);

/* Runs one pass, ties up its loose ends, and returns what they were. */
LooseEnds pipeline_run_pass(const Pipeline *p, const char *name, LooseEnds (*pass)(Graph *g));

#endif
