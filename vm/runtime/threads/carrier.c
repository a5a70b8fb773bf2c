#include "runtime/threads/carrier.h"

#include "os/signal_stack.h"
#include "runtime/thread.h"

static _Thread_local Thread *current;

void carrier_enter(Thread *t)
{
    current = t;
    if (t->memory.range.start)
        signal_stack_offer(stack_memory_for_signals(&t->memory));
}

void carrier_leave(void)
{
    if (current && current->memory.range.start)
        signal_stack_withdraw(stack_memory_for_signals(&current->memory));
    current = NULL;
}

Thread *carrier_current(void)
{
    return current;
}
