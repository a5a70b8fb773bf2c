/* lock.h: the one way in which the VM takes a mutex. Each thread lists those that it holds, so that
 * rescue.h can release them. */
#ifndef VM_OS_LOCK_H
#define VM_OS_LOCK_H

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { MAX_HELD_LOCKS = 8 };

typedef struct {
    unsigned count;
    pthread_mutex_t *locks[MAX_HELD_LOCKS];
} HeldLocks;

extern _Thread_local HeldLocks held_locks;

static inline void lock_acquire(pthread_mutex_t *lock)
{
    assert(held_locks.count < MAX_HELD_LOCKS);
    pthread_mutex_lock(lock);
    held_locks.locks[held_locks.count++] = lock;
    atomic_signal_fence(memory_order_seq_cst);
}

/* Locks may be released in any order. */
static inline void lock_release(pthread_mutex_t *lock)
{
    atomic_signal_fence(memory_order_seq_cst);
    unsigned index = --held_locks.count;
    while (held_locks.locks[index] != lock)
        index--;
    held_locks.locks[index] = held_locks.locks[held_locks.count];
    pthread_mutex_unlock(lock);
}

#endif
