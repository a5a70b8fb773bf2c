/* reaper.h: the VM's thread on the host's side.
 *
 * It joins threads, keeps isolates' deadlines, takes ended isolates apart, and is the thread on
 * which the host is notified. It never waits for an isolate. Any thread may call these, also
 * while it holds an isolate's locks. */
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

/* A signal that arrives just before a system call is lost, so it is soon sent again. */
#define REAPER_REMINDER_NS INT64_C(2000000)

/* When to send the next. They grow rarer, since signals that a thread does not take are queued. */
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
    void (*disown)(Isolate *isolate);   /* For one that was stuck, when it is gone. */
    void (*notify)(void *host_context); /* May be NULL. */
} ReaperDuties;

/* Returns 0 or an errno value. */
int reaper_start(ReaperDuties duties);

/* Has the isolate tended no later than at that time. It must have a user, or not be dying. */
void reaper_schedule(Isolate *isolate, int64_t at);

/* Takes over a thread that has left its isolate's list and is about to return. */
void reaper_bury(Thread *thread);

/* Tells the host that there is news, or something to drain. Never blocks. */
void reaper_notify(Isolate *isolate);

/* Returns once no notification of a concluded isolate is under way. */
void reaper_await_notified(void);

#endif
