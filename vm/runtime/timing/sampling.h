/* sampling.h: what a thread and an isolate keep for the sampler; see sampler.h. */
#ifndef VM_RUNTIME_TIMING_SAMPLING_H
#define VM_RUNTIME_TIMING_SAMPLING_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "base/stack_log.h"
#include "runtime/types.h"

/* A thread's place in the ticker's list, under the ticker's lock. */
typedef struct {
    LIST_ENTRY(Thread) link;
    _Atomic bool is_listed;
    int64_t due_at;
} Ticking;

typedef struct {
    bool is_admitted;   /* Until its work ends. Never for a visitor. */
    uint32_t recording; /* The id of the one that it is in, or 0. */
    uint32_t starter;   /* The serial of the thread that started it, or 0. */
    int64_t since;      /* Its time is in samples up to here; at first, when it was made. */
    int64_t cpu_since;
    int64_t cpu_at_start; /* Of the latest recording. Under the isolate's sampling.lock. */
    bool is_named;        /* The recording has its name. */

    int64_t waiting_since; /* 0 unless it waits. */
    Activity activity;
    bool was_due;           /* A sample was due before the wait began. */
    bool is_aside;          /* See sampler_aside_begin. */
    bool goes_on;           /* The next wait continues the last one. */
    bool is_noted;          /* The wait so far is in an open sample. */
    _Atomic uint32_t waker; /* Set by any thread. */
    _Atomic int64_t woken_at;
    uint32_t returns_left; /* See sampler_wants_return. */
    uint32_t partings;     /* See sampler_time_parting. */
    int64_t parted_at;

    uint32_t last_stack; /* Where it was last seen running. */
    int64_t credit_ns;   /* How much more time that may stand for. */
    Ticking ticking;
} ThreadSampling;

typedef struct Recording Recording;

/* Who last wrote to an eventfd, by its descriptor. */
typedef struct {
    _Atomic int32_t fd;
    _Atomic uint32_t writer;
    _Atomic int64_t at;
} Doorbell;

enum { DOORBELLS = 8 };

typedef struct {
    pthread_mutex_t lock;  /* Its holder may wait for a page. Taken before threads.lock. */
    Recording *recordings; /* Newest first. Only the first can be under way. */
    uint32_t last_id;
    _Atomic uint32_t current; /* The id of the one that is under way, or 0. */
    Doorbell doorbells[DOORBELLS];
} IsolateSampling;

#endif
