/* life.h: how far an isolate has got, and how it ends. host/lifecycle.c drives the rest of an
 * isolate's life. */
#ifndef VM_RUNTIME_LIFE_H
#define VM_RUNTIME_LIFE_H

#include <pthread.h>
#include <stdatomic.h>

#include "atoll.h"
#include "runtime/types.h"

typedef struct {
    /* Also guards the isolate's pointers to its template, heap and ledger against the host, which
     * reads their figures. A thread that needs both this lock and threads.lock takes this one
     * first. */
    pthread_mutex_t lock;
    /* What the host sees. The final figures are copied in before the heap is freed. */
    AtollStatus status;
    AtollState outcome;
    int64_t kill_at;
    bool stop_requested;
    bool is_dismantled;
    bool has_freed_process; /* Set by whoever dismantles it. */

    /* These two are changed with both life.lock and threads.lock held, so either lock is enough to
     * read them. Only the first thread runs before is_booted is set, so Java threads need neither.
     */
    bool is_booted; /* The class library is ready for other threads. */
    bool is_dying;

    /* The isolate was refused memory or a thread, which may have kept the program from saying why
     * it ended. Cleared when a request to stop starts the shutdown hooks. */
    _Atomic bool has_run_short;
    _Atomic bool is_lost;       /* See runtime/threads/loss.h. */
    _Atomic uint32_t has_ended; /* A futex. */
    /* References to the Isolate: the host's, the relief thread's while it collects, and one for as
     * long as threads are stuck. See lifecycle_disown. */
    _Atomic uint32_t owners;
    void *host_context;
} Life;

/* Say that the class library has booted, and that the program's main method is about to run. */
void isolate_mark_booted(Isolate *isolate);
void isolate_mark_running(Isolate *isolate);

/* Ends the isolate with an exit code, and leaves death pending. The first outcome stands. */
void isolate_halt(Thread *t, int exit_code);

/* The same from any thread. Native code gets no exit handlers. */
void isolate_end_with(Isolate *isolate, int exit_code);

/* Kills the isolate as failed, for a reason. Any thread may call this. */
void isolate_fail(Isolate *isolate, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Records the outcome and tells every thread to die. The caller holds life.lock. False if the
 * isolate was already dying. */
bool isolate_begin_dying(Isolate *isolate, AtollState outcome);

#endif
