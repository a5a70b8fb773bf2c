/* bug_report.h: telling someone that the compiler has broken one of its invariants. */
#ifndef VM_JIT_BUG_REPORT_H
#define VM_JIT_BUG_REPORT_H

#include "jit/ir/ir.h"

typedef struct {
    /* The hosted isolate whose own thread is compiling. That thread cannot reach the server's
     * standard error, so the report goes to the isolate's. Otherwise NULL. */
    Isolate *isolate;
    /* With -Xjit:check under `atoll run`, where the process has no other program to harm. */
    bool is_fatal;
} BugAudience;

/* For a compilation that begins on this thread, and will end on it. */
BugAudience bug_audience_of(const Thread *t);

/* The process and each isolate get no more than this many reports that are not fatal. */
enum { MAX_BUG_REPORTS = 20 };

/* Writes one line. If that is fatal, also prints the graph and aborts. Never collects. */
void bug_report(BugAudience audience, const BrokenInvariant *broken, const Method *method,
                const Graph *g);

#endif
