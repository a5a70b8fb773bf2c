/* clock.h: time in nanoseconds. */
#ifndef VM_OS_CLOCK_H
#define VM_OS_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)

static inline int64_t clock_read(clockid_t clock)
{
    struct timespec now = {0, 0};
    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static inline int64_t clock_now(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

/* The time that lies count * unit_ns from now. On overflow it is INT64_MAX - 1, since INT64_MAX
 * would mean never. */
static inline int64_t clock_after(int64_t count, int64_t unit_ns)
{
    int64_t time = 0;
    if (__builtin_mul_overflow(count, unit_ns, &time) ||
        __builtin_add_overflow(time, clock_now(), &time))
        return INT64_MAX - 1;
    return time;
}

#endif
