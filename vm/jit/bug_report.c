#include "jit/bug_report.h"

#include <stdlib.h>

#include "jit/ir/ir_print.h"
#include "runtime/isolate.h"
#include "runtime/resources/stdio.h"

enum { LINE_BYTES = 1024 };

BugAudience bug_audience_of(const Thread *t)
{
    bool is_hosted = isolate_is_hosted(t->isolate);
    return (BugAudience){is_hosted && !t->listing.is_visitor ? t->isolate : NULL,
                         !is_hosted && t->isolate->options->check_compiler};
}

/* A program chooses its methods' names, so they must not break the line or crowd out the reason. */
static void describe(const BrokenInvariant *broken, const Method *method, char line[LINE_BYTES])
{
    const char *slash = strrchr(broken->file, '/');
    snprintf(line, LINE_BYTES - 1,
             "atoll: a bug in the compiler leaves %.200s.%.100s%.200s interpreted: %s %s, %s:%d "
             "expected %s",
             method->holder->name, method_name(method), method_descriptor(method),
             broken->is_after_stage ? "after" : "in", broken->stage,
             slash ? slash + 1 : broken->file, broken->line, broken->condition);
    for (; *line; line++)
        if (*line < ' ' || *line > '~')
            *line = '?';
    line[0] = '\n';
    line[1] = '\0';
}

void bug_report(BugAudience audience, const BrokenInvariant *broken, const Method *method,
                const Graph *g)
{
    static _Atomic uint64_t reports;
    char line[LINE_BYTES];
    describe(broken, method, line);
    if (audience.is_fatal) {
        fputs(line, stderr);
        ir_print(g, stderr);
        abort();
    }
    if (!audience.isolate && reports++ < MAX_BUG_REPORTS)
        fputs(line, stderr);
    else if (audience.isolate && audience.isolate->tiering.bug_reports++ < MAX_BUG_REPORTS)
        stdio_announce(audience.isolate, line);
}
