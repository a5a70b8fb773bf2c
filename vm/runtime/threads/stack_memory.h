/* stack_memory.h: the one range of memory that holds a thread's C stack and its Java stack:
 *
 *     C stack <- | slots -> ... <- frames | handles -> | signal stack
 *
 * The ends that are always in use lie side by side, so an idle thread touches few pages. With the
 * default size, one page of page tables covers them all.
 *
 * The VM checks the depth of its own calls, and keeps a reserve below that. So there is a guard
 * below the C stack only where foreign code may run. */
#ifndef VM_RUNTIME_THREADS_STACK_MEMORY_H
#define VM_RUNTIME_THREADS_STACK_MEMORY_H

#include <pthread.h>

#include "os/stack_pool.h"
#include "runtime/types.h"

typedef struct {
    size_t wanted_bytes; /* As -Xss would give it. */
    StackRange range;
    const char *c_stack_floor; /* As low as the carrier's c_stack_limit can go. */

    /* See stack_meter.h. */
    size_t cost;
    bool is_metered;
} StackMemory;

/* Gives the C stack to attributes. This and the next two return 0 or an errno value. */
int stack_memory_lend(const Thread *thread, pthread_attr_t *attributes);

/* Maps the wanted size. */
int stack_memory_map(Thread *thread);

/* The same for the calling thread, which keeps the C stack that it has. */
int stack_memory_adopt(Thread *thread);

void stack_memory_unmap(Thread *thread);

void *stack_memory_for_signals(const StackMemory *memory);

/* Gives back the pages of the signal stack. For the thread itself, outside any handler. */
void stack_memory_clear_signals(const StackMemory *memory);

#endif
