/* build.h: turning a method's interpreter code, and what it inlines, into a graph. */
#ifndef VM_JIT_BUILD_BUILD_H
#define VM_JIT_BUILD_BUILD_H

#include "jit/domain.h"
#include "jit/ir.h"

/* t is running in an isolate of the domain, whose links and constants the graph then expects. That
 * isolate has loaded the method's class. entry is METHOD_ENTRY or the position of a back edge.
 * Whether or not it succeeds, the caller unpins the graph's classes. Never collects. */
bool build_graph(Graph *g, Thread *t, Domain *domain, MethodData *data, int32_t entry,
                 Caution caution);

/* Whether a native method has a form that the compiler knows. */
bool build_knows_native(const Method *method);

#endif
