/* A paused thread still runs C code, and can take a signal. Until the pause ends it does not touch
 * its Java stack, and it has said how far down it may use its C stack. Only the VM's handlers run
 * on a thread without foreign code, and they use the signal stack, which the thread itself gives
 * back at its next poll. */
#include "runtime/threads/stack_trim.h"

#include "interp/code.h"
#include "os/pages.h"
#include "runtime/isolate.h"

/* The arguments of a call that is being set up lie past the last frame's slots. */
enum { ARGUMENT_SLOTS = 256 };

static void trim(const Thread *thread)
{
    const StackRange *range = &thread->memory.range;
    const char *c_end = atomic_load_explicit(&thread->carrier.c_stack_end, memory_order_relaxed);
    if (c_end && !options_allow_foreign_code(thread->isolate->options))
        pages_discard(range->start, c_end);
    pages_discard(frame_slots_end(thread) + ARGUMENT_SLOTS, thread->stack.frame - 1);
    pages_discard(thread->stack.handle_top, thread->stack.handles_end);
}

size_t threads_trim_stacks(Isolate *isolate)
{
    size_t resident = 0;
    EACH_THREAD (thread, isolate) {
        const StackRange *range = &thread->memory.range;
        if (!range->start)
            continue;
        if (!thread->library.is_in_native_code)
            trim(thread);
        resident += pages_resident_bytes(range->start, range->shape.size);
    }
    return resident;
}
