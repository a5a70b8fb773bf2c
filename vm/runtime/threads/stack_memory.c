#include "runtime/threads/stack_memory.h"

#include "os/pages.h"
#include "os/signal_stack.h"
#include "runtime/isolate.h"
#include "runtime/threads/stack_meter.h"

enum {
    /* C stack below c_stack_limit, for natives, the verifier and the making of a
     * StackOverflowError. */
    C_RESERVE_BYTES = 256 * 1024,
    HANDLE_COUNT = 64 * 1024,
    /* A program must not overflow where it would not on HotSpot, whose frames can be smaller. */
    STACK_FACTOR = 2,
    /* Slots and frames get one part in this many less than the C stack. By default that leaves room
     * in their PAGE_TABLE_SPAN for BUSY_C_BYTES of the C stack, and for the first handles. */
    SLOTS_SHORTFALL = 32,
    BUSY_C_BYTES = 56 * 1024,
};

#define MIN_STACK_BYTES ((size_t)128 << 10)
#define MAX_STACK_BYTES ((size_t)1 << 30)

static int lay_out(Thread *thread, bool is_guarded)
{
    size_t wanted = thread->memory.wanted_bytes;
    wanted = wanted < MIN_STACK_BYTES ? MIN_STACK_BYTES : wanted;
    wanted = wanted > MAX_STACK_BYTES ? MAX_STACK_BYTES : wanted;
    size_t usable = align_up(STACK_FACTOR * wanted, PAGE_BYTES);
    size_t c_bytes = C_RESERVE_BYTES + usable;
    size_t slot_bytes = align_up(usable - usable / SLOTS_SHORTFALL, PAGE_BYTES);
    StackShape shape = {
        .size = c_bytes + slot_bytes + HANDLE_COUNT * sizeof(Object *) + SIGNAL_STACK_BYTES,
        .busy_offset = c_bytes - BUSY_C_BYTES,
        .is_guarded = is_guarded,
    };
    int error = stack_pool_take(&thread->memory.range, shape);
    if (error)
        return error;

    char *c_stack = thread->memory.range.start;
    char *slots = c_stack + c_bytes + PAGE_BYTES / 2;
    char *handles = slots + slot_bytes;
    thread->carrier.c_stack_limit = thread->memory.c_stack_floor = c_stack + C_RESERVE_BYTES;
    thread->stack.slots = (Slot *)slots;
    thread->stack.frame = thread->stack.frames_end = (Frame *)handles;
    thread->stack.handle_top = thread->stack.handles = (Object **)handles;
    thread->stack.handles_end = stack_memory_for_signals(&thread->memory);
    return 0;
}

int stack_memory_lend(const Thread *thread, pthread_attr_t *attributes)
{
    char *c_stack = thread->memory.range.start;
    return pthread_attr_setstack(attributes, c_stack,
                                 (size_t)((char *)thread->stack.slots - c_stack));
}

int stack_memory_map(Thread *thread)
{
    int error = lay_out(thread, options_allow_foreign_code(thread->isolate->options));
    if (!error)
        stack_meter_start(thread);
    return error;
}

int stack_memory_adopt(Thread *thread)
{
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;
    int error = pthread_getattr_np(pthread_self(), &attributes);
    if (error)
        return error;
    pthread_attr_getstack(&attributes, &low, &size);
    error = lay_out(thread, false);
    pthread_attr_destroy(&attributes);
    thread->carrier.c_stack_limit = thread->memory.c_stack_floor =
        (char *)low + (size / 2 < C_RESERVE_BYTES ? size / 2 : C_RESERVE_BYTES);
    return error;
}

void stack_memory_unmap(Thread *thread)
{
    stack_meter_stop(thread);
    stack_pool_give_back(&thread->memory.range);
}

void *stack_memory_for_signals(const StackMemory *memory)
{
    return memory->range.start + memory->range.shape.size - SIGNAL_STACK_BYTES;
}

void stack_memory_clear_signals(const StackMemory *memory)
{
    if (memory->range.start)
        pages_discard(stack_memory_for_signals(memory),
                      memory->range.start + memory->range.shape.size);
}
