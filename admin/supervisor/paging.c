#include "admin/supervisor/paging.h"

#include "admin/support/clock.h"
#include "admin/support/error.h"

#include <linux/magic.h>
#include <sys/param.h>
#include <sys/vfs.h>

#define MAX_DEFAULT_BUDGET (INT64_C(64) << 30)
#define LOG_PERIOD_NS (60 * NS_PER_SECOND)

void paging_start(PagingWatch *watch, const DataDir *dir, const Tunables *tunables)
{
    struct statfs disk = {0};
    statfs(dir->root.text, &disk);
    uint64_t free_bytes = disk.f_bavail * (uint64_t)disk.f_frsize;
    *watch = (PagingWatch){.default_budget = (int64_t)MIN(free_bytes / 2, MAX_DEFAULT_BUDGET)};
    paging_configure(watch, tunables);
    if (disk.f_type == TMPFS_MAGIC || disk.f_type == RAMFS_MAGIC)
        log_line(
            "the data directory %s is in memory, so hibernation saves nothing; put it on a disk",
            dir->root.text);
}

void paging_configure(PagingWatch *watch, const Tunables *tunables)
{
    int64_t given = tunables->hibernation_bytes;
    watch->budget = given == SETTING_UNSET ? watch->default_budget : given;
    atoll_limit_paging((uint64_t)watch->budget);
}

void paging_tick(PagingWatch *watch, Cells *cells)
{
    int64_t now = clock_now_ns();
    if (now < watch->silent_until_ns)
        return;
    AtollPaging paging = cells_figures(cells).paging;
    uint64_t count = paging.failures - watch->logged_failures;
    watch->logged_failures = paging.failures;
    /* With a budget of 0, refusals are what the operator has asked for. */
    if (count == 0 || watch->budget == 0)
        return;
    watch->silent_until_ns = now + LOG_PERIOD_NS;
    log_line("could not hibernate %llu %s in the last minute: %s; programs keep running",
             (unsigned long long)count, count == 1 ? "time" : "times", paging.last_failure);
}
