/* stack.h: the memory of a thread's stacks, which is one mapping:
 *
 *     guard | C stack <- | slots -> ... <- frames | handles -> | signal stack
 *
 * The ends that are always in use lie side by side, so an idle thread touches few pages. */
#ifndef VM_RUNTIME_THREADS_STACK_H
#define VM_RUNTIME_THREADS_STACK_H

#include "os/signal_stack.h"
#include "runtime/thread.h"

/* Maps stacks for thread->stack_bytes, and gives the C stack to attributes. Returns 0 or an errno
 * value. */
int stack_map(Thread *thread, pthread_attr_t *attributes);

/* The same for the calling thread, which keeps the C stack that it has. */
int stack_adopt(Thread *thread);

static inline void *stack_for_signals(const Thread *thread)
{
    return thread->stack_mapping + thread->stack_mapping_size - SIGNAL_STACK_BYTES;
}

void stack_unmap(Thread *thread);

#endif
