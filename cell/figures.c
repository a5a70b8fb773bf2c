#include "cell/figures.h"

#include <string.h>
#include <time.h>

CellFigures figures_of_process(void)
{
    struct timespec cpu;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    return (CellFigures){atoll_paging(), atoll_info(), cpu.tv_sec * 1000000000 + cpu.tv_nsec};
}

void figures_add_counts(CellFigures *sum, const CellFigures *more)
{
    AtollPaging *paging = &sum->paging;
    paging->hibernations += more->paging.hibernations;
    paging->failures += more->paging.failures;
    if (more->paging.failures && !*paging->last_failure)
        memcpy(paging->last_failure, more->paging.last_failure, sizeof paging->last_failure);
    paging->wakes += more->paging.wakes;
    paging->wake_ns += more->paging.wake_ns;
    for (size_t i = 0; i < ATOLL_WAKE_BUCKETS; i++)
        paging->wake_buckets[i] += more->paging.wake_buckets[i];
    sum->info.compilations += more->info.compilations;
    sum->info.failed_compilations += more->info.failed_compilations;
    sum->info.compile_ns += more->info.compile_ns;
    sum->cpu_ns += more->cpu_ns;
}

void figures_add_holdings(CellFigures *sum, const CellFigures *more)
{
    sum->paging.hibernated += more->paging.hibernated;
    sum->paging.disk_bytes += more->paging.disk_bytes;
    sum->info.class_cache_bytes += more->info.class_cache_bytes;
    sum->info.class_cache_unused_bytes += more->info.class_cache_unused_bytes;
    sum->info.code_bytes += more->info.code_bytes;
}
