/* compile.h: one compilation, from a method's profile to installed code.
 *
 * It takes two steps, so that the isolate is held up only for the first. Both lie between
 * domain_pool_begin_compiling and domain_pool_end_compiling. Neither collects. */
#ifndef VM_JIT_COMPILE_H
#define VM_JIT_COMPILE_H

#include "atoll.h"
#include "jit/bug_report.h"
#include "jit/code/domain.h"
#include "jit/ir/ir.h"

typedef struct {
    Domain *domain;
    MethodData *data;
    int32_t position; /* METHOD_ENTRY, or a back edge. */
    Graph graph;      /* Its arena is set by the caller. */

    Caution caution;
    uint32_t replacements; /* The domain's count, when it began. */
    bool is_early;         /* The isolate has not loaded the method's class. */
    bool is_built;
    bool has_perf_map;
    bool checks_each_pass;
    int64_t started_at;
    BrokenInvariant broken;
    BugAudience audience;
} Compilation;

/* Whether the compiler takes a method that has a profile. */
bool compile_accepts(const MethodData *data);

/* Builds the graph. That looks at an isolate of the domain, in which t must be running. */
void compile_begin(Compilation *c, Thread *t);

typedef enum {
    COMPILATION_INSTALLED,
    COMPILATION_PUT_OFF, /* A later try may succeed. */
    COMPILATION_HOPELESS,
} CompilationEnd;

/* Optimises the graph, generates code and installs it. That needs no isolate. */
CompilationEnd compile_finish(Compilation *c);

void compile_count(AtollInfo *info);

#endif
