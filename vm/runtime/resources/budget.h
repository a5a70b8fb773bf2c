/* budget.h: holds the isolates together to the host's limit on the process's memory.
 *
 * An isolate asks before its heap, native memory, stacks or classes grow. Far from the limit the
 * answer is always yes. Near it, host/relief.h frees what it can, and the answer depends on who
 * asks: those that are growing are refused before those that are steady, and of either kind the
 * largest first. Those that hold only a few megabytes come last.
 *
 * All functions are thread-safe, and none collects, throws or waits. */
#ifndef VM_RUNTIME_RESOURCES_BUDGET_H
#define VM_RUNTIME_RESOURCES_BUDGET_H

#include <stdatomic.h>
#include <sys/queue.h>

#include "atoll.h"
#include "runtime/types.h"

typedef struct {
    _Atomic int64_t bytes;    /* Taken, and not given back. */
    _Atomic bool was_refused; /* In the present shortage. */

    /* Under the budget's lock. Only an isolate that is not small is listed. */
    LIST_ENTRY(AtollIsolate) link;
    bool is_listed;
    int64_t listed_at;
    int64_t settled_bytes; /* Follows its size with a lag. */
    int64_t settled_at;
    int64_t least_bytes; /* Its least size in the present shortage; or 0. */

    /* The relief thread's own. */
    int64_t bytes_when_collected;
    int64_t rests_until;
} BudgetAccount;

/* Whether the isolate may grow by so much. For memory that the kernel's count will soon show. */
bool budget_permits(Isolate *isolate, size_t bytes);

/* These put bytes on its account, which covers pages that it has yet to touch. The first does so
 * if that is permitted, the second only if the limit is not near, and the third in any case. */
bool budget_take(Isolate *isolate, size_t bytes);
bool budget_take_spare(Isolate *isolate, size_t bytes);
void budget_take_anyway(Isolate *isolate, size_t bytes);

void budget_give_back(Isolate *isolate, size_t bytes);

/* Gives back all that is left, once the isolate has no threads. */
void budget_close(Isolate *isolate);

/* Says that a refusal was final, to the host and in the isolate's notices. */
void budget_report_refusal(Isolate *isolate);

bool budget_is_near(void);

/* ---- For host/relief.c ---- */

/* 0 for no limit. on_near is called whenever an isolate grows near it, and must not wait. */
void budget_set_limit(uint64_t bytes, void (*on_near)(void));

/* Measures anew. shared_bytes is what the process holds that is not anonymous memory. */
AtollMemory budget_measure(uint64_t shared_bytes);

/* How far the last measure, with what has been taken since, is past the point of being near. */
int64_t budget_excess(void);

/* The largest isolate that accepts says yes to, or NULL. The caller becomes one of its owners. */
Isolate *budget_largest(bool (*accepts)(const Isolate *isolate, void *context), void *context);

#endif
