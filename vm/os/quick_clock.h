/* quick_clock.h: clock_now for a thread that reads it every microsecond or so.
 *
 * The kernel's clock waits for all earlier loads, which costs more than a short phase of a class.
 * So for a millisecond after each reading of it, this one goes by the processor's counter, at the
 * rate that it has seen so far. It never goes back, and follows clock_now to within microseconds.
 */
#ifndef VM_OS_QUICK_CLOCK_H
#define VM_OS_QUICK_CLOCK_H

#include <stdint.h>

#include "os/processor.h"

typedef struct {
    uint64_t ticks;
    int64_t ns;
} ClockReading;

/* Belongs to one thread. All zero is new. */
typedef struct {
    ClockReading first;
    ClockReading last;
    uint64_t trusted_ticks; /* How far past `last` the counter may be used. */
    double ns_per_tick;
    int64_t latest_ns; /* That it has given. */
} QuickClock;

int64_t quick_clock_set(QuickClock *clock);

static inline int64_t quick_clock_now(QuickClock *clock)
{
    uint64_t ticks = processor_ticks() - clock->last.ticks;
    int64_t now = ticks < clock->trusted_ticks
                      ? clock->last.ns + (int64_t)((double)(int64_t)ticks * clock->ns_per_tick)
                      : quick_clock_set(clock);
    if (now > clock->latest_ns)
        clock->latest_ns = now;
    return clock->latest_ns;
}

#endif
