#include "jit/ir/invariant.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local jmp_buf *way_out;
static _Thread_local bool must_hold;

void invariants_give_up(void)
{
    longjmp(*way_out, 1);
}

void invariant_broken(const char *file, int line, const char *condition)
{
    if (way_out && !must_hold)
        invariants_give_up();
    (void)fprintf(stderr, "atoll: %s:%d: the compiler relied on %s\n", file, line, condition);
    abort();
}

bool invariants_attempt(bool (*step)(void *context), void *context, bool is_strict)
{
    jmp_buf here;
    if (setjmp(here)) {
        way_out = NULL;
        return false;
    }
    way_out = &here;
    must_hold = is_strict;
    bool succeeded = step(context);
    way_out = NULL;
    return succeeded;
}
