/* paging.h: gives the VM hibernation_bytes, and logs what keeps isolates from hibernating. Event
 * loop only. */
#ifndef ADMIN_SUPERVISOR_PAGING_H
#define ADMIN_SUPERVISOR_PAGING_H

#include "admin/cells/cells.h"
#include "admin/support/data_dir.h"
#include "config/settings.h"

typedef struct {
    int64_t default_budget;
    int64_t budget;
    uint64_t logged_failures;
    int64_t silent_until_ns;
} PagingWatch;

/* Looks at the data directory's disk. Waits. */
void paging_start(PagingWatch *watch, const DataDir *dir, const Tunables *tunables);

/* Follows a change of the setting. */
void paging_configure(PagingWatch *watch, const Tunables *tunables);

/* Logs new failures, at most once a minute. Call it regularly. */
void paging_tick(PagingWatch *watch, Cells *cells);

#endif
