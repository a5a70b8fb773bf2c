#include "os/quick_clock.h"

#include <stdbool.h>

#include "os/clock.h"

#define TRUSTED_NS NS_PER_MS

/* A reading that takes longer has been interrupted, and says nothing of the rate. */
enum { MOST_READING_TICKS = 4000 };

enum { MOST_SLIP_NS = 10000 };

int64_t quick_clock_set(QuickClock *clock)
{
    uint64_t before = processor_ticks();
    int64_t now = clock_now();
    ClockReading reading = {processor_ticks(), now};
    clock->trusted_ticks = 0;
    if (reading.ticks - before > MOST_READING_TICKS)
        return now;
    /* The counter may differ between processors, or go on while the machine is suspended. */
    double passed_ns = (double)(now - clock->last.ns);
    double slip_ns = (double)(reading.ticks - clock->last.ticks) * clock->ns_per_tick - passed_ns;
    bool has_slipped =
        clock->ns_per_tick > 0 && __builtin_fabs(slip_ns) > MOST_SLIP_NS + passed_ns / 100;
    if (!clock->first.ns || reading.ticks <= clock->last.ticks || has_slipped) {
        clock->first = reading;
        clock->ns_per_tick = 0;
    } else if (now - clock->first.ns >= TRUSTED_NS) {
        clock->ns_per_tick =
            (double)(now - clock->first.ns) / (double)(reading.ticks - clock->first.ticks);
        clock->trusted_ticks = (uint64_t)(TRUSTED_NS / clock->ns_per_tick);
    }
    clock->last = reading;
    return now;
}
