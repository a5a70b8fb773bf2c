/* wait.h: what a thread is waiting for. monitor.c sets it, except for parking and sleeping. */
#ifndef VM_RUNTIME_THREADS_WAIT_H
#define VM_RUNTIME_THREADS_WAIT_H

#include <stdatomic.h>

#include "runtime/threads/stall.h"
#include "runtime/types.h"

typedef enum {
    WAIT_NONE,
    WAIT_MONITOR, /* To enter the object's monitor. */
    WAIT_NOTIFY,  /* In Object.wait. */
    WAIT_CLASS,   /* For the initialisation of a class. The object is its ClassState. */
    WAIT_PARK,
    WAIT_SLEEP,
} WaitKind;

typedef struct {
    _Atomic WaitKind kind;
    _Atomic uint32_t is_woken; /* It has been taken off its monitor queue. */
    bool was_notified;
    int64_t deadline; /* Of a sleep, a park or Object.wait. */
    Object *object;
    Thread *next; /* In that queue, under the monitor table's lock. */
    Thread *previous;
    Stall blocked; /* On a monitor. Whoever notifies the thread begins this. */
    Stall waited;

    /* See deadlock.h. */
    int64_t unchecked_since;   /* When a wait for a lock began; 0 for any other wait. */
    _Atomic uint32_t deadlock; /* The number of the circle that it is in, from 1; or 0. */
    Thread *holder;            /* Of what it waits for. Valid in the pause that has set it. */
    const Thread *walked_from;
} Wait;

#endif
