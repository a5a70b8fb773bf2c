/* budget.h: keeps all isolates together within the host's limit on the process's memory.
 *
 * An isolate asks before its heap, native memory, stacks or classes grow. Far from the limit the
 * answer is always yes. Near it, host/relief.h frees what it can, and the answer depends on who
 * asks: those that are growing are refused before those that are steady, and of either kind the
 * largest first. Those that hold only a few megabytes are refused last.
 *
 * All functions are thread-safe, and none collects, throws or waits. */
#ifndef VM_RUNTIME_RESOURCES_BUDGET_H
#define VM_RUNTIME_RESOURCES_BUDGET_H

#include <stdatomic.h>
#include <sys/queue.h>

#include "atoll.h"
#include "runtime/types.h"

/* What the kernel holds for a thread: its stack there, and its page tables. */
enum { THREAD_KERNEL_BYTES = 24 << 10 };

typedef struct {
    _Atomic int64_t bytes;    /* Taken, and not given back. */
    _Atomic bool was_refused; /* Since the process last came near the limit. */

    /* Under budget.lock. An isolate is listed only once it holds more than a few megabytes. */
    LIST_ENTRY(AtollIsolate) link;
    bool is_listed;
    int64_t listed_at;
    int64_t settled_bytes; /* Follows its size with a lag. */
    int64_t settled_at;
    int64_t least_bytes; /* Its least size in the present shortage; or 0. */

    /* Used only by the relief thread; see host/relief.c. */
    int64_t bytes_when_collected;
    int64_t rests_until;
    bool was_urged;
} BudgetAccount;

/* Whether the isolate may grow by bytes. Adds nothing to its account, so it suits memory that is
 * touched at once and thus shows in the kernel's count. */
bool budget_permits(Isolate *isolate, size_t bytes);

/* These add bytes to the isolate's account, so that pages count before they are touched.
 * budget_take does so if budget_permits would, budget_take_spare refuses sooner, as soon as the
 * limit is near, and budget_take_anyway never refuses. */
bool budget_take(Isolate *isolate, size_t bytes);
bool budget_take_spare(Isolate *isolate, size_t bytes);
void budget_take_anyway(Isolate *isolate, size_t bytes);

void budget_give_back(Isolate *isolate, size_t bytes);

/* Gives back all that is left, once the isolate has no threads. */
void budget_close(Isolate *isolate);

/* Records a refusal that the caller will not retry, in the host's count and the isolate's
 * notices. */
void budget_report_refusal(Isolate *isolate);

bool budget_is_near(void);

/* ---- For host/relief.c ---- */

/* 0 for no limit. on_near is called whenever an isolate asks to grow near the limit, and must not
 * wait. */
void budget_set_limit(uint64_t bytes, void (*on_near)(void));

/* Measures anew, unless that was just done and the limit is far. shared_bytes is what the process
 * holds that is not anonymous memory. */
AtollMemory budget_measure(uint64_t shared_bytes);

/* By how many bytes the process is past the point at which the limit counts as near. Negative if it
 * is short of that point, and 0 if there is no limit. */
int64_t budget_excess(void);

/* The largest isolate for which accepts returns true, or NULL. The caller gets a reference to it,
 * and must drop that with lifecycle_disown. */
Isolate *budget_largest(bool (*accepts)(const Isolate *isolate, void *context), void *context);

#endif
