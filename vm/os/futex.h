/* futex.h: waiting for a word of this process's memory to change. */
#ifndef VM_OS_FUTEX_H
#define VM_OS_FUTEX_H

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/clock.h"

/* Sleeps if the word still holds seen, until woken, signalled or past the deadline, which is on
 * clock_now's scale. INT64_MAX means none. */
static inline void futex_wait(_Atomic uint32_t *word, uint32_t seen, int64_t deadline)
{
    struct timespec until = {deadline / NS_PER_SECOND, deadline % NS_PER_SECOND};
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, seen, deadline == INT64_MAX ? NULL : &until,
            NULL, FUTEX_BITSET_MATCH_ANY);
}

/* Only the address is used, so the word may have been freed. */
static inline void futex_wake(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

/* Changes the word, and wakes everyone who waits on it. */
static inline void futex_advance(_Atomic uint32_t *word)
{
    ++*word;
    futex_wake(word);
}

#endif
