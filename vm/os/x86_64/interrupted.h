/* interrupted.h: os/interrupted.h for x86-64. */
#ifndef VM_OS_X86_64_INTERRUPTED_H
#define VM_OS_X86_64_INTERRUPTED_H

#include <stdint.h>
#include <ucontext.h>

enum { INTERRUPTED_REGISTERS = REG_RSP }; /* The general ones, in no useful order. */

static inline uintptr_t interrupted_register(const ucontext_t *context, unsigned index)
{
    return (uintptr_t)context->uc_mcontext.gregs[index];
}

static inline uintptr_t interrupted_pc(const ucontext_t *context)
{
    return interrupted_register(context, REG_RIP);
}

static inline uintptr_t interrupted_stack_pointer(const ucontext_t *context)
{
    return interrupted_register(context, REG_RSP);
}

#endif
