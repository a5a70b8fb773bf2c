/* frontend.h: turning a method's interpreter code, and what it inlines, into a graph. */
#ifndef VM_JIT_FRONTEND_FRONTEND_H
#define VM_JIT_FRONTEND_FRONTEND_H

#include "jit/code/domain.h"
#include "jit/ir/ir.h"

/* t must be running in an isolate of the domain that has loaded the method's class. What the graph
 * takes from that isolate becomes its facts. entry is METHOD_ENTRY or the position of a back edge.
 * Whether or not it succeeds, the caller must unpin the graph's classes. Never collects. */
bool frontend_build_graph(Graph *g, Thread *t, Domain *domain, MethodData *data, int32_t entry,
                          Caution caution);

/* Whether a native method can be compiled, as a call to its leaf. */
bool frontend_knows_native(const Method *method);

#endif
