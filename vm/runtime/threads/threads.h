/* threads.h: starting, finding and ending the threads of an isolate.
 *
 * An isolate has its own descriptor table, which a thread inherits from the one that starts it.
 * So only the first thread is started by the host, and every other by one of the isolate's own. */
#ifndef VM_RUNTIME_THREADS_THREADS_H
#define VM_RUNTIME_THREADS_THREADS_H

#include "runtime/isolate.h"

typedef struct {
    ThreadBody *body;
    intptr_t argument;
    Object *object;     /* Its java.lang.Thread, if it has one already. */
    size_t stack_bytes; /* 0 for the isolate's default. */
    bool is_daemon;
} ThreadPlan;

/* Starts a thread at once. The caller is one of the isolate's threads or, for the first, the
 * host. Returns 0 or an errno value. Never collects. */
int threads_start(Isolate *isolate, ThreadPlan plan);

/* Has one of the isolate's own threads start it soon. Any thread may call this, though only a
 * running one may pass an object. Returns 0 or an errno value. */
int threads_request(Isolate *isolate, ThreadPlan plan);

/* Starts what threads_request has queued; for thread_attend. */
void threads_launch_requested(Thread *t);

/* The thread that a java.lang.Thread stands for, or NULL. The caller holds the isolate's lock or
 * has paused it, and the result is valid only that long. */
Thread *threads_find(const Isolate *isolate, const Object *object);

/* Under the isolate's lock: makes object stand for thread, or for none if that is NULL. */
void threads_bind(Object *object, Thread *thread);

/* What a java.lang.Thread stands for while it is alive with no thread; see jdk/core/threads.c. */
#define THREAD_DORMANT ((Thread *)1)

/* The CPU time that a thread has used, under the same condition. */
int64_t threads_cpu_ns(const Thread *thread);

/* Waits while the thread is suspended. Raises the exception of a Thread.stop, or of a fault in a
 * mapped file, if there has been one, and then returns false. */
bool threads_deliver_stop(Thread *t);

/* Waits until the caller is the only thread that is not a daemon. False if death is pending. */
bool threads_await_last(Thread *t);

/* Lets a host thread act in a running isolate, without running Java code, until threads_leave.
 * Returns false if the isolate is not running. */
bool threads_visit(Isolate *isolate, Thread *visitor);
void threads_leave(Thread *visitor);

/* threads_visit and safepoint_begin in one, or neither if the deadline comes first. */
bool threads_visit_paused(Isolate *isolate, Thread *visitor, int64_t deadline);

/* Makes the calling thread, which native code started, one of the isolate's, and leaves it safe.
 * NULL if the isolate is dying, or at its limit, or out of memory. */
Thread *threads_attach(Isolate *isolate, bool is_daemon);

/* Undoes that and frees t, which is running or has death pending. */
void threads_detach(Thread *t);

/* Under the isolate's lock: sets attention bits of each thread and interrupts its wait. */
void threads_alert(Isolate *isolate, uint32_t attention);

/* For the reaper, when an isolate has no users: frees the threads that never started. */
void threads_discard(Isolate *isolate);

/* For the reaper: joins a thread whose body has returned, and frees it. False if it has not
 * ended in that time, as native code may run at its exit. */
bool threads_reap(Thread *thread, int64_t patience_ns);

#endif
