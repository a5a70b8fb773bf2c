#include "runtime/threads/stack_memory.h"

#include <errno.h>
#include <sys/mman.h>

#include "os/signal_stack.h"
#include "runtime/threads/stack_meter.h"

enum {
    GUARD_BYTES = 16 * PAGE_BYTES,
    /* C stack below c_stack_limit, for natives, the verifier and the making of a
     * StackOverflowError. */
    C_RESERVE_BYTES = 256 * 1024,
    HANDLE_COUNT = 64 * 1024,
    /* A program must not overflow where it would not on HotSpot, whose frames can be smaller. */
    STACK_FACTOR = 2,
};

#define MIN_STACK_BYTES ((size_t)128 << 10)
#define MAX_STACK_BYTES ((size_t)1 << 30)

static int lay_out(Thread *thread, pthread_attr_t *attributes)
{
    size_t wanted = thread->memory.wanted_bytes;
    wanted = wanted < MIN_STACK_BYTES ? MIN_STACK_BYTES : wanted;
    wanted = wanted > MAX_STACK_BYTES ? MAX_STACK_BYTES : wanted;
    size_t usable = align_up(STACK_FACTOR * wanted, PAGE_BYTES);
    size_t c_bytes = C_RESERVE_BYTES + usable;
    size_t size =
        GUARD_BYTES + c_bytes + usable + HANDLE_COUNT * sizeof(Object *) + SIGNAL_STACK_BYTES;
    char *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED)
        return errno;
    thread->memory.mapping = mapping;
    thread->memory.mapping_size = size;
    madvise(mapping, size, MADV_NOHUGEPAGE); /* MAP_STACK implies this only from Linux 6.7 on. */
    if (mprotect(mapping, GUARD_BYTES, PROT_NONE) != 0)
        return errno;

    char *c_stack = mapping + GUARD_BYTES;
    char *slots = c_stack + c_bytes;
    char *handles = slots + usable + PAGE_BYTES / 2;
    thread->carrier.c_stack_limit = thread->memory.c_stack_floor = c_stack + C_RESERVE_BYTES;
    thread->stack.slots = (Slot *)slots;
    thread->stack.frame = thread->stack.frames_end = (Frame *)handles;
    thread->stack.handle_top = thread->stack.handles = (Object **)handles;
    thread->stack.handles_end = stack_memory_for_signals(&thread->memory);
    return pthread_attr_setstack(attributes, c_stack, c_bytes);
}

int stack_memory_map(Thread *thread, pthread_attr_t *attributes)
{
    int error = lay_out(thread, attributes);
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
    error = lay_out(thread, &attributes);
    pthread_attr_destroy(&attributes);
    thread->carrier.c_stack_limit = thread->memory.c_stack_floor =
        (char *)low + (size / 2 < C_RESERVE_BYTES ? size / 2 : C_RESERVE_BYTES);
    return error;
}

void stack_memory_unmap(Thread *thread)
{
    stack_meter_stop(thread);
    if (thread->memory.mapping)
        munmap(thread->memory.mapping, thread->memory.mapping_size);
    thread->memory.mapping = NULL;
}

void *stack_memory_for_signals(const StackMemory *memory)
{
    return memory->mapping + memory->mapping_size - SIGNAL_STACK_BYTES;
}
