/* stack_meter.h: counts what a thread uses of its stacks against limits.stack_bytes.
 *
 * The checks for overflow stop at the end of what has been paid for. A thread that gets there pays
 * for more, and a thread that has returned from deep recursion gives the pages back when it next
 * waits. Only the thread itself may call these once it runs, and none collects or throws. */
#ifndef VM_RUNTIME_THREADS_STACK_METER_H
#define VM_RUNTIME_THREADS_STACK_METER_H

#include "runtime/thread.h"

/* Less than this is not worth giving back. */
enum { STACK_KEPT_BYTES = 256 * 1024 };

/* Added to slots_gap in an isolate that has diverged; see runtime/variants.h. No call then passes
 * the interpreter's check for overflow, so each takes a slower path that looks for a variant, and
 * other isolates need no test of their own. */
#define STACK_DIVERTED ((size_t)1 << 56)

/* Any thread may call this, under threads.lock or while it has paused the isolate. */
static inline void stack_meter_divert(Thread *t)
{
    t->stack.slots_gap |= STACK_DIVERTED;
}

static inline size_t stack_meter_gap(const Thread *t)
{
    return atomic_load_explicit(&t->stack.slots_gap, memory_order_relaxed) & ~STACK_DIVERTED;
}

/* Call the first after stack_memory_map has laid out the thread's stacks, and the second before
 * they are unmapped. */
void stack_meter_start(Thread *t);
void stack_meter_stop(Thread *t);

/* These pay for more stack: the first so that the C stack may reach address, and the second so that
 * slots may reach slots_end while frames reach frame. False means that the stack overflows. */
bool stack_meter_extend_c(Thread *t, const void *address);
bool stack_meter_extend_slots(Thread *t, const Slot *slots_end, const Frame *frame);

/* Gives back what lies far beyond the present depth. */
void stack_meter_trim(Thread *t);

#endif
