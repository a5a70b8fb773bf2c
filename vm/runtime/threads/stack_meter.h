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
