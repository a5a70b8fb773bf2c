/* reaper.h: the VM's housekeeping thread, which shares the host's descriptors.
 *
 * It joins threads, enforces isolates' deadlines, takes ended isolates apart, and is the thread on
 * which the host is notified. It never waits for an isolate. Any thread may call these, also while
 * it holds an isolate's locks. */
#ifndef VM_RUNTIME_THREADS_REAPER_H
#define VM_RUNTIME_THREADS_REAPER_H

#include <sys/queue.h>

#include "runtime/types.h"

/* An isolate's places in the reaper's lists, under the reaper's lock. */
typedef struct {
    LIST_ENTRY(AtollIsolate) scheduled;
    TAILQ_ENTRY(AtollIsolate) notified;
    int64_t due_at;
    bool is_scheduled;
    bool is_notified;
    bool is_concluded;
} Reaping;

/* BLOCKING_SIGNAL has no effect if it arrives just before a system call, so it is sent again after
 * this long. */
#define REAPER_REMINDER_NS INT64_C(2000000)

/* When to send the signal again. The intervals grow, since the kernel queues the signals that a
 * thread does not take. */
static inline int64_t reaper_next_reminder(int64_t first_at, int64_t now)
{
    return now + REAPER_REMINDER_NS + (now - first_at) / 4;
}

typedef enum {
    FATE_OPEN,
    FATE_STUCK, /* It counts as ended, but is tended until it is gone. */
    FATE_GONE,  /* It has no users left, and has been taken apart. */
} Fate;

typedef struct {
    Fate (*tend)(Isolate *isolate); /* Does what is due. */
    /* Publishes the end of an isolate, once. After that the host may release it. */
    void (*conclude)(Isolate *isolate);
    void (*disown)(Isolate *isolate);   /* Called when a stuck isolate is gone at last. */
    void (*notify)(void *host_context); /* May be NULL. */
} ReaperDuties;

/* Returns 0 or an errno value. */
int reaper_start(ReaperDuties duties);

/* Has the reaper call its tend duty for the isolate no later than `at`. The isolate must have a
 * user (see ThreadList.users) or not be dying, so that it cannot be freed meanwhile. */
void reaper_schedule(Isolate *isolate, int64_t at);

/* Hands the reaper a thread to join and free. The thread has left its isolate's list and is about
 * to return. */
void reaper_bury(Thread *thread);

/* Tells the host that there is news, or something to drain. Never blocks. */
void reaper_notify(Isolate *isolate);

/* For a tend duty: has the reaper run one chore after it has told the host of the isolate's end.
 * False if the caller is another thread. */
bool reaper_defer(void (*chore)(void));

/* Returns once no notification of a concluded isolate is under way. */
void reaper_await_notified(void);

#endif
