/* life.h: how far an isolate has got, and how it ends. host/lifecycle.c drives the rest of it. */
#ifndef VM_RUNTIME_LIFE_H
#define VM_RUNTIME_LIFE_H

#include <pthread.h>
#include <stdatomic.h>

#include "atoll.h"
#include "runtime/types.h"

typedef struct {
    /* Also guards the isolate's pointers to its template, heap and ledger against the host, which
     * reads their figures. It is taken before the thread list's lock, never after. */
    pthread_mutex_t lock;
    AtollStatus status; /* The host's view; what the heap knew is copied in at the end. */
    AtollState outcome;
    int64_t kill_at;
    bool stop_requested;
    bool is_dismantled;

    /* These two change under both locks, so either is enough to read them. */
    bool is_booted; /* The class library is ready for other threads. */
    bool is_dying;

    /* Memory or a thread was refused, since the request to stop if there was one. That may have
     * kept the program from saying why it ended. */
    _Atomic bool has_run_short;
    _Atomic uint32_t has_ended; /* A futex. */
    _Atomic uint32_t owners;    /* The host, the relief thread, and threads that are stuck. */
    void *host_context;
} Life;

/* Say that the class library has booted, and that the program's main method is about to run. */
void isolate_mark_booted(Isolate *isolate);
void isolate_mark_running(Isolate *isolate);

/* Ends the isolate with an exit code, and leaves death pending. The first outcome stands. */
void isolate_halt(Thread *t, int exit_code);

/* Kills the isolate as failed, for a reason. Any thread may call this. */
void isolate_fail(Isolate *isolate, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* What those two have in common, under the life's lock. False if it had an outcome already. */
bool isolate_begin_dying(Isolate *isolate, AtollState outcome);

#endif
