#include "admin/supervisor/memory.h"

#include "admin/support/clock.h"
#include "admin/support/error.h"
#include "admin/support/machine.h"
#include "base/container.h"

#include <sys/param.h>

/* Long enough for a health check to see a shortage, even one that ended when the refused isolate
 * died. */
#define SHORTAGE_NS (20 * NS_PER_SECOND)

/* jemalloc gives back free pages only in the course of later calls, which a quiet server does not
 * make. */
#define TRIM_PERIOD_NS (2 * NS_PER_SECOND)

enum { DEFAULT_PERCENT = 80 };

int64_t memory_budget(const MemoryWatch *watch, const Tunables *tunables)
{
    if (tunables->max_memory_bytes > 0)
        return tunables->max_memory_bytes;
    return watch->machine.value / 100 * DEFAULT_PERCENT;
}

static bool apply(MemoryWatch *watch, const Tunables *tunables, AtollError *error)
{
    watch->budget = memory_budget(watch, tunables);
    watch->is_default = tunables->max_memory_bytes == 0;
    return atoll_limit_memory((uint64_t)watch->budget, error);
}

static void free_memory(WorkerTask *task)
{
    (void)task;
    atoll_free_memory();
}

static void release_waiters(WorkerTask *task)
{
    MemoryWatch *watch = CONTAINER_OF(task, MemoryWatch, freeing);
    for (WorkerTask *waiter; (waiter = STAILQ_FIRST(&watch->waiters));) {
        STAILQ_REMOVE_HEAD(&watch->waiters, link);
        workers_post(watch->workers, waiter);
    }
}

void memory_make_room(MemoryWatch *watch, WorkerTask *waiter)
{
    if (STAILQ_EMPTY(&watch->waiters))
        workers_submit(watch->workers, LANE_MEMORY, &watch->freeing);
    STAILQ_INSERT_TAIL(&watch->waiters, waiter, link);
}

static void trim(WorkerTask *task)
{
    (void)task;
    machine_trim_malloc();
}

static void plan_next_trim(WorkerTask *task)
{
    CONTAINER_OF(task, MemoryWatch, trimming)->trim_at_ns = clock_now_ns() + TRIM_PERIOD_NS;
}

bool memory_start(MemoryWatch *watch, Workers *workers, const Tunables *tunables, AtollError *error)
{
    *watch = (MemoryWatch){
        .machine = atoll_bounds().memory_bytes,
        .workers = workers,
        .freeing = {.work = free_memory, .done = release_waiters},
        .trimming = {.work = trim, .done = plan_next_trim},
    };
    STAILQ_INIT(&watch->waiters);
    return apply(watch, tunables, error);
}

static bool describe(const MemoryWatch *watch, AtollMemory memory, const char *what,
                     AtollError *error)
{
    char origin[96] = "";
    if (watch->is_default)
        snprintf(origin, sizeof origin, " (%d%% of %s)", DEFAULT_PERCENT, watch->machine.name);
    return error_set(error, "%s: it uses %lld MiB, and max_memory_bytes is %lld MiB%s", what,
                     (long long)memory.used_bytes >> 20, (long long)watch->budget >> 20, origin);
}

static AtollMemory look(MemoryWatch *watch)
{
    AtollMemory memory = atoll_memory();
    int64_t now = clock_now_ns();
    if (memory.refusals != watch->refusals)
        watch->short_until_ns = now + SHORTAGE_NS;
    else if (memory.is_near && now < watch->short_until_ns)
        watch->short_until_ns = MAX(watch->short_until_ns, now + NS_PER_SECOND);
    watch->refusals = memory.refusals;
    watch->latest = memory;
    return memory;
}

void memory_tick(MemoryWatch *watch, const Tunables *tunables)
{
    AtollError unused;
    apply(watch, tunables, &unused);
    look(watch);
    if (clock_now_ns() >= watch->trim_at_ns) {
        watch->trim_at_ns = INT64_MAX;
        workers_submit(watch->workers, LANE_MEMORY, &watch->trimming);
    }
}

bool memory_admit(MemoryWatch *watch, const Tunables *tunables, AtollError *error)
{
    apply(watch, tunables, error);
    AtollMemory memory = look(watch);
    return !memory.is_full || describe(watch, memory, "the server is full", error);
}

bool memory_check(MemoryWatch *watch, AtollError *error)
{
    AtollMemory memory = look(watch);
    if (clock_now_ns() < watch->short_until_ns)
        return describe(watch, memory, "the server has refused its largest isolates memory", error);
    return !memory.is_full ||
           describe(watch, memory, "the server has no memory for more isolates", error);
}
