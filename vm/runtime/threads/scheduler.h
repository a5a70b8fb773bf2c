/* scheduler.h: shares the processors between isolates, and keeps each to limits.cpu_percent.
 *
 * The kernel shares processors between threads, which would favour an isolate with many. So when an
 * isolate has more busy threads than its fair number of processors, they take turns, and when it
 * has overdrawn its quota, they all wait. Threads wait only at a poll; what they use between polls,
 * in a collection say, is paid for afterwards. */
#ifndef VM_RUNTIME_THREADS_SCHEDULER_H
#define VM_RUNTIME_THREADS_SCHEDULER_H

#include "os/clock.h"
#include "runtime/types.h"

#define SCHEDULER_TICK_NS (4 * NS_PER_MS)

typedef struct CpuShare CpuShare;

/* Starts the scheduler's thread unless it runs already. Returns 0 or an errno value. The calling
 * thread must share the host's descriptor table. */
int scheduler_start(void);

/* An isolate's account; 0 percent means no quota. NULL when out of memory. */
CpuShare *scheduler_share_new(uint32_t percent);

/* While gives_way is true, the share gets little, whatever its quota. */
void scheduler_give_way(CpuShare *share, bool gives_way);

/* Call once all the share's threads have been dismissed. */
void scheduler_share_release(CpuShare *share);

/* The processor time of its threads, as of the last tick. Makes no system call. */
int64_t scheduler_used_ns(const CpuShare *share);

/* For about how long one of its threads or more has been running, or waiting for a processor or a
 * page. */
int64_t scheduler_busy_ns(const CpuShare *share);

/* Puts a thread that has yet to start on an account. False when out of memory. */
bool scheduler_admit(CpuShare *share, Thread *thread);

/* Takes a thread off its account. If it has started, only the thread itself may call this. */
void scheduler_dismiss(Thread *thread);

/* Answers ATTENTION_TURN: returns when the thread may go on, or must die. May collect. */
void scheduler_await_turn(Thread *t);

/* Has a tick come soon, for the sake of a thread that is on no account. */
void scheduler_ask_tick(void);

/* Whether the thread, which is the caller, is in scheduler_await_turn. */
bool scheduler_holds_back(const Thread *t);

/* Says that the thread is about to sleep, so that another may have the rest of its turn. */
void scheduler_pass_turn(Thread *t);

#endif
