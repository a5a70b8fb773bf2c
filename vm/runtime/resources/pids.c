#include "runtime/resources/pids.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/lock.h"

/* kernel.pid_max cannot be raised past PID_MAX_LIMIT, which is 2^22. */
enum { FIRST_VIRTUAL = (1 << 22) + 1, LAST_VIRTUAL = INT32_MAX - 1 };

static struct {
    pthread_mutex_t lock;
    LIST_HEAD(, Pid) alive;
    pid_t latest;
} pids = {.lock = PTHREAD_MUTEX_INITIALIZER};

void pid_open(Pid *pid, const Options *options)
{
    bool is_virtual = options->kind == ISOLATE_HOSTED && !options_allow_foreign_code(options);
    *pid = (Pid){getpid(), is_virtual, clock_read(CLOCK_BOOTTIME), {0}};
    if (!is_virtual)
        return;
    lock_acquire(&pids.lock);
    if (!pids.latest)
        pids.latest = FIRST_VIRTUAL + (pid_t)arc4random_uniform(LAST_VIRTUAL - FIRST_VIRTUAL);
    pids.latest = pids.latest == LAST_VIRTUAL ? FIRST_VIRTUAL : pids.latest + 1;
    pid->number = pids.latest;
    LIST_INSERT_HEAD(&pids.alive, pid, link);
    lock_release(&pids.lock);
}

void pid_close(Pid *pid)
{
    lock_acquire(&pids.lock);
    if (pid->is_listed)
        LIST_REMOVE(pid, link);
    pid->is_listed = false;
    lock_release(&pids.lock);
}

bool pid_is_virtual(int64_t number)
{
    return number >= FIRST_VIRTUAL;
}

int64_t pid_started_at(int64_t number)
{
    lock_acquire(&pids.lock);
    const Pid *pid = LIST_FIRST(&pids.alive);
    while (pid && pid->number != number)
        pid = LIST_NEXT(pid, link);
    int64_t time = pid ? pid->since_boot_ns : -1;
    lock_release(&pids.lock);
    return time;
}
