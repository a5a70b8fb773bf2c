/* signal_stack.h: the stack on which the calling thread's handler of faults runs, since its own may
 * have overflowed. It takes no memory until a signal comes. */
#ifndef VM_OS_SIGNAL_STACK_H
#define VM_OS_SIGNAL_STACK_H

#include <signal.h>

enum { SIGNAL_STACK_BYTES = 64 * 1024 };

static inline void *signal_stack_in_use(void)
{
    stack_t stack;
    return sigaltstack(NULL, &stack) == 0 && !(stack.ss_flags & SS_DISABLE) ? stack.ss_sp : NULL;
}

/* A thread that has one already, from a sanitizer or a native library, keeps that. */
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
