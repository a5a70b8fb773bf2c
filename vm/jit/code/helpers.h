/* helpers.h: the C functions that compiled code calls. The files in vm/jit itself define them.
 *
 * Code reaches each helper through a stub, which saves registers in an Exit. Code never checks for
 * an exception afterwards: the helper's outcome tells the stub where control must go. */
#ifndef VM_JIT_CODE_HELPERS_H
#define VM_JIT_CODE_HELPERS_H

#include "jit/code/compiled_method.h"
#include "jit/code/machine_frame.h"

/* A helper that saves ALL is called in the middle of a node's code. It keeps every register that
 * the allocator uses, and takes up to two arguments in scratch registers. One that saves ARGUMENTS
 * is called as a Java method is, and one that saves NONE has all its arguments in the frame.
 *
 *    name, saves, and the arguments */
#define HELPERS(X)                                                                             \
    X(interpret, ARGUMENTS)      /* The entry of a method that has no code. */                 \
    X(select_virtual, ARGUMENTS) /* With the link as scratch argument. */                      \
    X(select_interface, ARGUMENTS)                                                             \
    X(call_member, ARGUMENTS) /* The thread's call_target. */                                  \
    X(select_member, ARGUMENTS)                                                                \
    X(new_nested, ARGUMENTS) /* The class, how many lengths there are, and those. */           \
    X(call_foreign, NONE)    /* An entry point, the result's kind and the arguments. */        \
    X(end_c, NONE)           /* See stub_call_c. As scratch arguments, a kind and a result. */ \
    X(catch, ARGUMENTS)      /* As if called from a site that an exception has reached. */     \
    X(resume, ARGUMENTS)     /* See stub_thaw. */                                              \
    X(trap, ALL)                                                                               \
    X(attend, ALL)                                                                             \
    X(allocate, ALL) /* The class, and the length of an array. */                              \
    X(lock, ALL)     /* The object. */                                                         \
    X(unlock, ALL)                                                                             \
    X(is_subtype, ALL) /* Two classes. It is the only one that needs no site. */

#define AS_ENUM(name, saves) HELPER_##name,
typedef enum { HELPERS(AS_ENUM) HELPER_COUNT } RuntimeHelper;
#undef AS_ENUM

/* What the stub does when the helper returns, by next:
 *
 *   0                         returns value to the helper's caller
 *   OUTCOME_CALL              calls the MethodData in value, with the same arguments
 *   a frame                   drops the frames inside that one, and returns value to it
 *   a frame | OUTCOME_CATCH   drops them too, and calls helper_catch from that frame */
typedef struct {
    uint64_t value;
    uintptr_t next;
} HelperOutcome;
enum { OUTCOME_CATCH = 1, OUTCOME_CALL = 2 };

#define AS_DECLARATION(name, saves) HelperOutcome helper_##name(Thread *t, Exit *exit);
HELPERS(AS_DECLARATION)
#undef AS_DECLARATION

/* By RuntimeHelper. A MethodData starts with its entry, so code can call the address of one of
 * these words as if it were a MethodData. */
extern void (*const helper_stubs[HELPER_COUNT])(void);

/* Runs compiled code. If an exception is pending afterwards, the result means nothing. */
uint64_t stub_enter(Thread *t, const void *entry, const uint64_t *arguments, size_t count);

/* An entry for stub_enter. It takes as many bytes of the stack as its first argument says, and
 * calls helper_resume as if from machine frames that lay there. */
extern const uint8_t stub_thaw[];

/* Calls a library's function as a safe thread. If the thread has anything to attend to afterwards,
 * or its frames have gone stale, it returns through helper_end_c. */
void stub_call_c(void);

/* The return address in stub_enter. It marks the end of a run of compiled frames. */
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

#endif
