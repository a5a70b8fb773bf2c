/* clock.h: the two clocks. Any thread may call. */
#ifndef ADMIN_SUPPORT_CLOCK_H
#define ADMIN_SUPPORT_CLOCK_H

#include "config/units.h"

#include <sys/time.h>
#include <time.h>

/* RFC 3339 in UTC with milliseconds, so that the order of the text is the order in time. */
typedef struct {
    char text[32];
} Timestamp;

Timestamp timestamp_at(int64_t epoch_ns);
Timestamp timestamp_ago(int64_t ns);

/* The time of day, since 1970. */
int64_t clock_epoch_ns(void);

/* CLOCK_MONOTONIC, which the VM uses too. */
int64_t clock_now_ns(void);

static inline struct timeval timeval_from_ns(int64_t ns)
{
    return (struct timeval){ns / NS_PER_SECOND, ns % NS_PER_SECOND / 1000};
}

#endif
