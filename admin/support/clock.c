#include "admin/support/clock.h"

#include <stdio.h>

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

Timestamp timestamp_at(int64_t epoch_ns)
{
    time_t seconds = epoch_ns / NS_PER_SECOND;
    struct tm parts;
    gmtime_r(&seconds, &parts);

    Timestamp stamp;
    size_t length = strftime(stamp.text, sizeof stamp.text, "%FT%T", &parts);
    snprintf(stamp.text + length, sizeof stamp.text - length, ".%03dZ",
             (int)(epoch_ns % NS_PER_SECOND / NS_PER_MS));
    return stamp;
}

Timestamp timestamp_ago(int64_t ns)
{
    int64_t now = clock_epoch_ns();
    return timestamp_at(ns < now ? now - ns : 0);
}

int64_t clock_epoch_ns(void)
{
    return read_clock(CLOCK_REALTIME);
}

int64_t clock_now_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}
