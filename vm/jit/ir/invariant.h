/* invariant.h: what the compiler takes for granted, and what happens if it is wrong.
 *
 * The compiler runs in everyone's process, on anyone's bytecode, so a bug in it must cost only the
 * method at hand. A step of a compilation holds no lock and owns nothing outside its graph. So it
 * can be abandoned anywhere, and a broken invariant does just that. */
#ifndef VM_JIT_IR_INVARIANT_H
#define VM_JIT_IR_INVARIANT_H

#include <stdbool.h>

typedef struct {
    const char *condition; /* NULL if none has been broken. */
    const char *file;
    int line;
    const char *stage;   /* The pass, or other part of the compiler, that began last. */
    bool is_after_stage; /* It had ended, so the fault is in the graph that it left. */
} BrokenInvariant;

/* Runs a step, and returns what that returns. If the step is abandoned, returns false, and broken
 * says whether an invariant was the reason. Attempts do not nest. */
bool invariants_attempt(bool (*step)(void *context), void *context, BrokenInvariant *broken);

/* ---- The rest is only for use within an attempt. ---- */

#define INVARIANT(condition) \
    ((condition) ? (void)0 : invariant_broken(__FILE__, __LINE__, #condition))

_Noreturn void invariant_broken(const char *file, int line, const char *condition);

/* Abandons the step for a reason that is not a bug, such as a lack of memory. */
_Noreturn void invariants_give_up(void);

/* These tell BrokenInvariant how far the step has got. The name must be a literal. */
void invariants_begin_stage(const char *name);
void invariants_end_stage(void);

#endif
