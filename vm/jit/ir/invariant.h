/* invariant.h: what the compiler takes for granted.
 *
 * It runs in everyone's process, on anyone's bytecode, so a flaw of its own must cost only the
 * method at hand. A step of a compilation holds no lock and owns nothing outside its graph, and so
 * can be abandoned anywhere. */
#ifndef VM_JIT_IR_INVARIANT_H
#define VM_JIT_IR_INVARIANT_H

#include <stdbool.h>

/* Only within invariants_attempt. */
#define INVARIANT(condition) \
    ((condition) ? (void)0 : invariant_broken(__FILE__, __LINE__, #condition))

_Noreturn void invariant_broken(const char *file, int line, const char *condition);

/* Abandons the step for a reason that is no flaw. Only within invariants_attempt too. */
_Noreturn void invariants_give_up(void);

/* What the step returns. If it breaks an invariant, false; or, if is_strict, the process aborts. */
bool invariants_attempt(bool (*step)(void *context), void *context, bool is_strict);

#endif
