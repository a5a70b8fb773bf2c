/* interrupted.h: the registers of the code that a signal has interrupted.
 *
 * interrupted_pc and interrupted_stack_pointer read those two from the handler's ucontext_t.
 * interrupted_register reads the general ones, by an index below INTERRUPTED_REGISTERS. */
#ifndef VM_OS_INTERRUPTED_H
#define VM_OS_INTERRUPTED_H

#include "os/arch.h"

#include ARCH_HEADER(interrupted.h)

#endif
