/* signal_stack.h: the alternate stack on which the calling thread handles faults, since the
 * thread's own stack may have overflowed. It takes no memory until a signal comes. */
#ifndef VM_OS_SIGNAL_STACK_H
#define VM_OS_SIGNAL_STACK_H

#include <signal.h>

enum { SIGNAL_STACK_BYTES = 64 * 1024 };

static inline void *signal_stack_in_use(void)
{
    stack_t stack;
    return sigaltstack(NULL, &stack) == 0 && !(stack.ss_flags & SS_DISABLE) ? stack.ss_sp : NULL;
}

/* A thread that already has a signal stack, from a sanitizer or a native library, keeps it. */
static inline void signal_stack_offer(void *memory)
{
    if (!signal_stack_in_use())
        sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = SIGNAL_STACK_BYTES}, NULL);
}

static inline void signal_stack_withdraw(const void *memory)
{
    if (signal_stack_in_use() == memory)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

#endif
