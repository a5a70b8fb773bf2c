/* threads.h: starting, finding and ending the threads of an isolate.
 *
 * An isolate has its own descriptor table, which a thread inherits from the one that starts it.
 * So only the first thread is started by the host, and every other by one of the isolate's own. */
#ifndef VM_RUNTIME_THREADS_THREADS_H
#define VM_RUNTIME_THREADS_THREADS_H

#include "atoll.h"
#include "runtime/threads/carrier.h"
#include "runtime/threads/safepoint.h"

/* The lock, threads.lock, also guards each thread's ThreadListing, and the start and end of a
 * pause. */
typedef struct {
    pthread_mutex_t lock;
    Thread *_Atomic first; /* Whoever has paused the isolate may read the list too. */
    uint32_t next_serial;
    uint32_t count; /* Without visitors. */
    uint32_t non_daemon_count;
    uint32_t peak_count;
    uint64_t started;
    /* OS threads not yet joined, visitors, and a thread that is dismantling the isolate. The reaper
     * takes the isolate apart only when this is 0. */
    uint32_t users;
    uint32_t workers;    /* Threads that the VM has started, and whose body has not returned. */
    uint32_t unlaunched; /* Threads in the list that have no OS thread yet. */
    Thread *exit_waiter; /* Waits to be the last thread that is not a daemon. */
    /* When the threads were told to die or, before that, to launch a requested thread. */
    int64_t alerted_at;
    int64_t ended_cpu_ns;
    uint64_t ended_allocated_bytes;
} ThreadList;

typedef struct {
    Thread *next; /* After the thread's end, this links the reaper's list. */
    Thread *_Atomic previous;
    bool is_daemon;
    bool is_visitor; /* A host thread that inspects the isolate; it never runs Java code. */
    bool is_launched;
} ThreadListing;

/* For whoever holds threads.lock, or has paused the isolate. */
#define EACH_THREAD(thread, isolate) \
    for (Thread *thread = (isolate)->threads.first; (thread); (thread) = (thread)->listing.next)

typedef struct {
    ThreadBody *body;
    intptr_t argument;
    Object *object;     /* Its java.lang.Thread, if it has one already. */
    size_t stack_bytes; /* 0 for the isolate's default. */
    bool is_daemon;
    uint32_t serial; /* For a restored thread; or 0. */
} ThreadPlan;

/* Starts a thread at once. The caller is one of the isolate's threads or, for the first, the
 * host. Returns 0 or an errno value. Never collects. */
int threads_start(Isolate *isolate, ThreadPlan plan);

/* The same in two steps, between which the caller may fill the thread's stack. The second must
 * follow if the first has succeeded. If either fails, the thread is gone. */
int threads_prepare(Isolate *isolate, ThreadPlan plan, Thread **prepared);
int threads_launch(Thread *thread);

/* Queues a new thread, which one of the isolate's own threads soon starts. Any thread may call
 * this, but only a running thread of the isolate may set plan.object. Returns 0 or an errno
 * value. */
int threads_request(Isolate *isolate, ThreadPlan plan);

/* Starts what threads_request has queued; for thread_attend. */
void threads_launch_requested(Thread *t);

/* The thread that a java.lang.Thread stands for, or NULL. The caller holds threads.lock or has
 * paused the isolate, and the result is valid only that long. */
Thread *threads_find(const Isolate *isolate, const Object *object);

/* Takes threads.lock for a running thread that will pass object, which may be NULL, to one of these
 * two. The host takes that lock too, so any wait for the disk comes first. */
void threads_lock_for(Isolate *isolate, const Object *object);

/* Under threads.lock: makes object stand for thread, or for none if that is NULL. */
void threads_bind(Object *object, Thread *thread);

/* What a java.lang.Thread stands for while it is alive with no thread; see jdk/core/threads.c. */
#define THREAD_DORMANT ((Thread *)1)

/* The CPU time that a thread has used, in all and outside the kernel; 0 until it starts. The caller
 * holds threads.lock or has paused the isolate. */
int64_t threads_cpu_ns(const Thread *thread);
int64_t threads_user_ns(const Thread *thread);

/* Waits while the thread is suspended. Raises the exception of a Thread.stop, or of a fault in a
 * mapped file, if there has been one, and then returns false. */
bool threads_deliver_stop(Thread *t);

/* Waits until the caller is the only thread that is not a daemon. False if death is pending. */
bool threads_await_last(Thread *t);

/* Makes the calling thread, which native code started, one of the isolate's, and leaves it safe.
 * NULL if the isolate is dying, or at its limit, or out of memory. */
Thread *threads_attach(Isolate *isolate, bool is_daemon);

/* Undoes threads_attach and frees t, which is running or has death pending. */
void threads_detach(Thread *t);

/* Takes the calling thread, a visitor or an attached one, out of its isolate. */
void threads_leave(Thread *t);

/* For an attached thread that has been cut short; see loss.h. It leaves its isolate, but t is never
 * freed, since the caller may be running on its signal stack. */
void threads_desert(Thread *t);

/* Fills in what the status says of threads and processor time. */
void threads_report(Isolate *isolate, AtollStatus *status);

/* Under life.lock: marks the isolate as dying, and tells every thread. */
void threads_kill(Isolate *isolate);

/* A thread can miss being told to die or to launch a requested thread. This tells the threads
 * again, and returns when to do so next; NO_DEADLINE if there is no need. */
int64_t threads_remind(Isolate *isolate);

/* These read and change ThreadList.users. Once a dying isolate has no users, only the reaper may
 * add one. */
bool threads_has_users(Isolate *isolate);
void threads_add_user(Isolate *isolate);

/* Whether the isolate has booted and is not dying. The second then adds a user. */
bool threads_are_open(Isolate *isolate);
bool threads_use_if_open(Isolate *isolate);

/* If this drops the last user, the reaper tends the isolate, and the caller must not touch it
 * again. */
void threads_drop_user(Isolate *isolate);

/* The same for the reaper, once it has joined a thread. If that was the last user this returns
 * true, and the reaper tends the isolate at once. */
bool threads_drop_joined_user(Isolate *isolate);

/* For the reaper, when an isolate has no users: frees the threads that never started. */
void threads_discard(Isolate *isolate);

/* For the reaper: joins a thread whose body has returned, and frees it. False if it has not ended
 * within patience_ns, which can happen because native code may run at a thread's exit. */
bool threads_reap(Thread *thread, int64_t patience_ns);

#endif
