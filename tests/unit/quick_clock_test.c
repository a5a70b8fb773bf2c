#include "os/quick_clock.h"

#include <criterion/criterion.h>

#include "os/clock.h"

static void expect_in_step(QuickClock *clock)
{
    enum { SLACK_NS = 100000 };
    int64_t last = 0;
    for (int64_t end = clock_after(20, NS_PER_MS); last < end;) {
        int64_t before = clock_now();
        int64_t now = quick_clock_now(clock);
        if (now < last || now < before - SLACK_NS || now > clock_now() + SLACK_NS)
            cr_assert_fail("%ld after %ld, at %ld", now, last, before);
        last = now;
    }
}

Test(quick_clock, it_follows_the_kernels_even_after_the_counter_jumps)
{
    QuickClock clock = {0};
    expect_in_step(&clock);
    for (int64_t jump = -10000000000; jump <= 10000000000; jump += 20000000000) {
        clock.first.ticks += (uint64_t)jump;
        clock.last.ticks += (uint64_t)jump;
        expect_in_step(&clock);
    }
}
