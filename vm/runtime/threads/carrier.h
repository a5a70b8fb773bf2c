/* carrier.h: the OS thread that runs a Java stack, with its allocation buffer and its state in the
 * scheduler.
 *
 * A carrier is either running, when it may touch the heap and no collection can happen until it
 * polls, or safe, when it must not touch the heap at all (see blocking.h). */
#ifndef VM_RUNTIME_THREADS_CARRIER_H
#define VM_RUNTIME_THREADS_CARRIER_H

#include <pthread.h>
#include <stdatomic.h>

#include "runtime/types.h"

/* Why a thread should leave its fast path at the next poll. */
enum {
    ATTENTION_PAUSE = 1 << 0,
    ATTENTION_DIE = 1 << 1,
    ATTENTION_LAUNCH = 1 << 2, /* The isolate has threads that wait to be started. */
    ATTENTION_THROW = 1 << 3,  /* Thread.stop */
    ATTENTION_SUSPEND = 1 << 4,
    ATTENTION_TURN = 1 << 5,      /* See scheduler.h. */
    ATTENTION_FAULT = 1 << 6,     /* See runtime/resources/mappings.h. */
    ATTENTION_SIGNALLED = 1 << 7, /* Its signal stack has pages to give back. */
    ATTENTION_SAMPLE = 1 << 8,    /* See runtime/timing/sampler.h. */
};

/* What a capture must know of a thread that it has paused: whether the thread has done nothing yet
 * that starting its instruction or native method again would repeat. */
typedef enum {
    POISE_NONE,
    POISE_POLL,        /* It is at a poll of Java code. */
    POISE_IN_CALL,     /* It is in a system call in which it may idle, and a signal would tell. */
    POISE_INTERRUPTED, /* That call has returned with no effect. */
} Poise;

typedef struct Turn Turn;
typedef void ThreadBody(Thread *t, intptr_t argument);

typedef struct {
    char *alloc_top; /* A zeroed part of the nursery, which only this carrier allocates from. */
    char *alloc_end;
    _Atomic uint32_t attention; /* Set by any thread. */
    _Atomic uint32_t is_safe;   /* Read by any thread. */
    const char *c_stack_limit;  /* Moves as the thread pays for its stack; see stack_meter.h. */
    uint64_t allocated_bytes;   /* Includes the unused parts of its buffers. */
    Turn *turn;                 /* NULL if the scheduler leaves it alone. */
    _Atomic uint32_t wakeups;   /* A futex; see blocking.h. */
    _Atomic uint8_t poise;

    /* While it is safe: how far down it may use its C stack, or NULL if that is not known. */
    const char *_Atomic c_stack_end;

    _Atomic int64_t sleeps_until; /* See blocking_note_deadline; or 0. */
    int64_t faults_noted_at;      /* These two belong to runtime/rest.c. */
    uint32_t noted_faults;
    bool is_past_loss; /* It will not touch the heap again; see loss.h. */

    pid_t os_id;
    pthread_t os_thread;
    _Atomic bool has_os_thread; /* Set after os_id and os_thread, all under threads.lock. */
    ThreadBody *body;
    intptr_t argument;
} Carrier;

static inline void carrier_set_poise(Carrier *carrier, Poise poise)
{
    atomic_store_explicit(&carrier->poise, poise, memory_order_release);
}

/* carrier_enter records that the calling OS thread runs t, and carrier_leave undoes that. If t has
 * stack memory, signal handlers run on the signal stack in it meanwhile. */
void carrier_enter(Thread *t);
void carrier_leave(void);

/* What the calling OS thread carries, or NULL. For signal handlers, the sampler and calls from
 * native code: other code is passed its Thread. */
Thread *carrier_current(void);

#endif
