/* frontend.h: turning a method's interpreter code, and what it inlines, into a graph. */
#ifndef VM_JIT_FRONTEND_FRONTEND_H
#define VM_JIT_FRONTEND_FRONTEND_H

#include "jit/code/domain.h"
#include "jit/ir/ir.h"

/* t is running in an isolate of the domain, whose links and constants the graph then expects. That
 * isolate has loaded the method's class. entry is METHOD_ENTRY or the position of a back edge.
 * Whether or not it succeeds, the caller unpins the graph's classes. Never collects. */
bool frontend_build_graph(Graph *g, Thread *t, Domain *domain, MethodData *data, int32_t entry,
                          Caution caution);

/* Whether a native method has a form that the compiler knows. */
bool frontend_knows_native(const Method *method);

#endif
