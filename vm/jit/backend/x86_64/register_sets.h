/* register_sets.h: the registers of x86-64 that the allocator may use; see backend/target.h. */
#ifndef VM_JIT_BACKEND_X86_64_REGISTER_SETS_H
#define VM_JIT_BACKEND_X86_64_REGISTER_SETS_H

#include "jit/code/x86_64/convention.h"

#define INTEGER_REGISTERS \
    (0xffffU & ~(1U << RAX | 1U << RSP | 1U << R11 | 1U << HEAP | 1U << THREAD))
#define FLOATING_REGISTERS (0xffff0000U & ~(1U << XMM15))
#define KEPT_BY_LEAVES (1U << RBX | 1U << RBP | 1U << R12 | 1U << R13)

enum {
    LEAF_REGISTER_ARGUMENTS = REGISTER_ARGUMENTS - 1, /* rdi takes the Thread. */
    CYCLE_REGISTER = R11,
};

#endif
