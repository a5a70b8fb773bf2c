/* descriptor_limit.h: the limit on the process's open files. */
#ifndef BASE_DESCRIPTOR_LIMIT_H
#define BASE_DESCRIPTOR_LIMIT_H

#include <stdint.h>
#include <sys/resource.h>

/* Raises it as far as is allowed, as java does, and returns it; 0 if it is unknown. */
static inline uint32_t descriptor_limit_raise(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return 0;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_max < INT32_MAX ? (uint32_t)limit.rlim_max : INT32_MAX;
}

#endif
