#include "runtime/threads/stack_meter.h"

#include <sys/param.h>

#include "interp/code.h"
#include "os/pages.h"
#include "runtime/handle.h"
#include "runtime/isolate.h"
#include "runtime/resources/notices.h"

/* FIRST_C_BYTES and FIRST_SLOT_BYTES do not count against limits.stack_bytes, so only
 * limits.threads bounds their total. */
enum {
    FIRST_C_BYTES = 64 * 1024,
    FIRST_SLOT_BYTES = 32 * 1024,
    IDLE_THREAD_BYTES = 48 * 1024, /* With its stack in the kernel, and its page tables. */
    STEP_DIVISOR = 4,
};

static const char *c_top(const Thread *t)
{
    return (const char *)t->stack.slots;
}

static size_t slot_capacity(const Thread *t)
{
    return (size_t)((const char *)t->stack.frames_end - (const char *)t->stack.slots);
}

/* Clamps the wanted depths of the C stack and the slots to what their memory holds, and returns how
 * many bytes those depths count against the limit. */
static size_t plan(const Thread *t, size_t *c_bytes, size_t *slot_bytes)
{
    *c_bytes = MIN(*c_bytes, (size_t)(c_top(t) - t->memory.c_stack_floor));
    *slot_bytes = MIN(*slot_bytes, slot_capacity(t));
    return *c_bytes + *slot_bytes - FIRST_C_BYTES - FIRST_SLOT_BYTES;
}

static bool pay(Isolate *isolate, size_t bytes)
{
    uint64_t total = atomic_fetch_add(&isolate->resources.stack_bytes, bytes) + bytes;
    bool is_within = total <= isolate->options->spec.limits.stack_bytes;
    if (is_within && budget_take(isolate, bytes))
        return true;
    isolate->resources.stack_bytes -= bytes;
    if (is_within)
        budget_report_refusal(isolate);
    else
        notice_met(isolate, MET_STACKS, NULL);
    return false;
}

static bool resize(Thread *t, size_t c_bytes, size_t slot_bytes)
{
    size_t cost = plan(t, &c_bytes, &slot_bytes);
    if (cost > t->memory.cost && !pay(t->isolate, cost - t->memory.cost))
        return false;
    if (cost < t->memory.cost) {
        t->isolate->resources.stack_bytes -= t->memory.cost - cost;
        budget_give_back(t->isolate, t->memory.cost - cost);
    }
    t->memory.cost = cost;
    t->carrier.c_stack_limit = c_top(t) - c_bytes;
    t->stack.slots_gap += slot_capacity(t) - slot_bytes - stack_meter_gap(t);
    return true;
}

void stack_meter_start(Thread *t)
{
    if (!t->isolate->options->spec.limits.stack_bytes)
        return;
    t->memory.is_metered = true;
    budget_take_anyway(t->isolate, IDLE_THREAD_BYTES);
    resize(t, FIRST_C_BYTES, FIRST_SLOT_BYTES);
}

void stack_meter_stop(Thread *t)
{
    if (!t->memory.is_metered)
        return;
    resize(t, FIRST_C_BYTES, FIRST_SLOT_BYTES);
    budget_give_back(t->isolate, IDLE_THREAD_BYTES);
    t->memory.is_metered = false;
}

/* Steps get smaller near the limit, so that a thread can use nearly all of it. */
static size_t next_size(const Thread *t, size_t bytes, size_t least_step)
{
    uint64_t limit = t->isolate->options->spec.limits.stack_bytes;
    size_t room = limit - MIN(limit, t->isolate->resources.stack_bytes);
    return bytes + MAX(least_step, MIN(bytes / STEP_DIVISOR, room / 2));
}

bool stack_meter_extend_c(Thread *t, const void *address)
{
    return t->memory.is_metered && (const char *)address > t->memory.c_stack_floor &&
           resize(t, next_size(t, (size_t)(c_top(t) - (const char *)address), FIRST_C_BYTES),
                  slot_capacity(t) - stack_meter_gap(t));
}

static size_t slot_bytes_used(const Thread *t, const Slot *slots_end, const Frame *frame)
{
    return slot_capacity(t) - (size_t)((const char *)frame - (const char *)slots_end);
}

bool stack_meter_extend_slots(Thread *t, const Slot *slots_end, const Frame *frame)
{
    return t->memory.is_metered && (const void *)slots_end < (const void *)frame &&
           resize(t, (size_t)(c_top(t) - t->carrier.c_stack_limit),
                  next_size(t, slot_bytes_used(t, slots_end, frame), FIRST_SLOT_BYTES));
}

void stack_meter_trim(Thread *t)
{
    const char *here = __builtin_frame_address(0);
    const Slot *slots_end = frame_slots_end(t);
    size_t c_bytes = (size_t)(c_top(t) - here) + FIRST_C_BYTES;
    size_t slot_bytes = slot_bytes_used(t, slots_end, t->stack.frame) + FIRST_SLOT_BYTES;
    /* Native code may call back on a stack of its own. */
    if (here < t->memory.c_stack_floor || here > c_top(t) ||
        t->memory.cost < 2 * plan(t, &c_bytes, &slot_bytes) + STACK_KEPT_BYTES)
        return;
    resize(t, c_bytes, slot_bytes);
    pages_discard(t->memory.range.start, t->carrier.c_stack_limit);
    pages_discard((const char *)slots_end + FIRST_SLOT_BYTES / 2,
                  (const char *)t->stack.frame - FIRST_SLOT_BYTES / 2);
    pages_discard(t->stack.handle_top + HANDLES_PER_CALL, t->stack.handles_end);
}
