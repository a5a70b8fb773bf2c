/* compile.h: one compilation, from a method's profile to installed code.
 *
 * Both steps lie between domains_begin_compiling and domains_end_compiling. Neither collects. */
#ifndef VM_JIT_COMPILE_H
#define VM_JIT_COMPILE_H

#include "atoll.h"
#include "jit/code/domain.h"
#include "jit/ir/ir.h"

typedef struct {
    Domain *domain;
    MethodData *data;
    int32_t position; /* METHOD_ENTRY, or a back edge. */
    Graph graph;      /* Its arena is set by the caller. */

    Caution caution;
    bool is_early; /* The isolate has not loaded the method's class. */
    bool is_built;
    bool has_perf_map;
    int64_t started_at;
} Compilation;

/* Whether the compiler takes a method that has a profile. */
bool compile_accepts(const MethodData *data);

/* The step that looks at an isolate of the domain, in which t is running. */
void compile_begin(Compilation *c, Thread *t);

typedef enum { COMPILATION_INSTALLED, COMPILATION_PUT_OFF, COMPILATION_HOPELESS } CompilationEnd;

/* The step that needs none. */
CompilationEnd compile_finish(Compilation *c);

void compile_count(AtollInfo *info);

#endif
