/* helpers.h: how compiled code calls the runtime, and how the runtime sees its frames.
 *
 * Code reaches each helper through a stub, which saves registers in an Exit. Code never looks for
 * an exception afterwards: the helper's outcome sends control wherever it has to go. */
#ifndef VM_JIT_CODE_HELPERS_H
#define VM_JIT_CODE_HELPERS_H

#include "jit/code/compiled_method.h"
#include "jit/code/machine_frame.h"

/* Helpers marked ALL run in the middle of code, and every register but the result's is kept. They
 * take a scratch argument or two. The others are called as Java methods are.
 *    name            saves */
#define HELPERS(X)                                                                         \
    X(interpret, ARGUMENTS)      /* The entry of a method that has no code. */             \
    X(select_virtual, ARGUMENTS) /* With the link as scratch argument. */                  \
    X(select_interface, ARGUMENTS)                                                         \
    X(call_member, ARGUMENTS) /* The thread's call_target. */                              \
    X(select_member, ARGUMENTS)                                                            \
    X(new_nested, ARGUMENTS) /* The class, how many lengths there are, and those. */       \
    X(catch, ARGUMENTS)      /* As if called from a site that an exception has reached. */ \
    X(trap, ALL)                                                                           \
    X(attend, ALL)                                                                         \
    X(allocate, ALL) /* The class, and the length of an array. */                          \
    X(lock, ALL)     /* The object. */                                                     \
    X(unlock, ALL)                                                                         \
    X(is_subtype, ALL) /* Two classes. It is the only one that needs no site. */

#define AS_ENUM(name, saves) HELPER_##name,
typedef enum { HELPERS(AS_ENUM) HELPER_COUNT } RuntimeHelper;
#undef AS_ENUM

/* next is 0 to return the value, and OUTCOME_CALL to call the MethodData in it with the same
 * arguments. Otherwise it is the return address word of an outer frame, to return the value to or,
 * with OUTCOME_CATCH added, to call the helper catch from. */
typedef struct {
    uint64_t value;
    uintptr_t next;
} HelperOutcome;
enum { OUTCOME_CATCH = 1, OUTCOME_CALL = 2 };

#define AS_DECLARATION(name, saves) HelperOutcome helper_##name(Thread *t, Exit *exit);
HELPERS(AS_DECLARATION)
#undef AS_DECLARATION

/* By Helper. Each word can also stand for a MethodData whose entry it is. */
extern void (*const helper_stubs[HELPER_COUNT])(void);

/* Runs compiled code. If an exception is pending afterwards, the result means nothing. */
uint64_t stub_enter(Thread *t, const void *entry, const uint64_t *arguments, size_t count);

/* The return address that this leaves. */
extern const uint8_t stub_entered[];

/* A new object's first bytes may be stored to without a barrier; see passes/barriers.c. */
enum { UNBARRED_BYTES = 256 };

/* Makes compiled frames visible to stack walks. It comes first in a helper that may collect. */
static inline void helper_begin(Thread *t, Exit *exit)
{
    t->stack.frame->compiled = &exit->pc;
}

/* A result of this kind as compiled code expects it, from the interpreter's two slots. */
static inline uint64_t helper_result(uint64_t slots, char kind)
{
    return kind == 'J' || kind == 'D' ? slots : (uint32_t)slots;
}

/* Returns a value to the helper's caller or, if an exception is pending, unwinds. */
HelperOutcome helper_end(Thread *t, Exit *exit, uint64_t value);

#endif
