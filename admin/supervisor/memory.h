/* memory.h: gives the VM max_memory_bytes, says when memory is short, and has some freed. Event
 * loop only. */
#ifndef ADMIN_SUPERVISOR_MEMORY_H
#define ADMIN_SUPERVISOR_MEMORY_H

#include "admin/support/task.h"
#include "config/settings.h"
#include "vm/atoll.h"

typedef struct {
    AtollBound machine;
    int64_t budget;
    bool is_default;
    AtollMemory latest;
    uint64_t refusals;
    int64_t short_until_ns;

    Workers *workers;
    WorkerTask freeing;
    STAILQ_HEAD(, WorkerTask) waiters; /* Not empty while freeing is with the worker. */
    WorkerTask trimming;
    int64_t trim_at_ns; /* INT64_MAX while trimming is with the worker. */
} MemoryWatch;

bool memory_start(MemoryWatch *watch, Workers *workers, const Tunables *tunables,
                  AtollError *error);

/* Follows a change of the setting, lets the VM measure, and now and then trims malloc. Call it
 * several times a second. */
void memory_tick(MemoryWatch *watch, const Tunables *tunables);

/* Whether there is room for one more isolate. */
bool memory_admit(MemoryWatch *watch, const Tunables *tunables, AtollError *error);

/* Has the VM free what it can, which takes up to 10 s, and then runs waiter->done on the loop. All
 * who wait at one time share one attempt, on one worker. */
void memory_make_room(MemoryWatch *watch, WorkerTask *waiter);

/* False, with the cause, while memory is short: while loads are refused, and from the moment that
 * an isolate is refused memory until some seconds after usage has fallen. */
bool memory_check(MemoryWatch *watch, AtollError *error);

/* Any thread may call. */
int64_t memory_budget(const MemoryWatch *watch, const Tunables *tunables);

#endif
