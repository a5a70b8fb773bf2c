#include "jit/ir/invariant.h"

#include <setjmp.h>
#include <stddef.h>

static _Thread_local struct {
    jmp_buf *way_out;
    BrokenInvariant *broken;
} attempt;

bool invariants_attempt(bool (*step)(void *context), void *context, BrokenInvariant *broken)
{
    jmp_buf here;
    *broken = (BrokenInvariant){.stage = "the compiler"};
    if (setjmp(here)) {
        attempt.way_out = NULL;
        return false;
    }
    attempt.way_out = &here;
    attempt.broken = broken;
    bool succeeded = step(context);
    attempt.way_out = NULL;
    return succeeded;
}

void invariants_give_up(void)
{
    longjmp(*attempt.way_out, 1);
}

void invariant_broken(const char *file, int line, const char *condition)
{
    attempt.broken->condition = condition;
    attempt.broken->file = file;
    attempt.broken->line = line;
    invariants_give_up();
}

void invariants_begin_stage(const char *name)
{
    attempt.broken->stage = name;
    attempt.broken->is_after_stage = false;
}

void invariants_end_stage(void)
{
    attempt.broken->is_after_stage = true;
}
