/* disposal.h: removes the folders (folders.h) and artifacts that runs no longer need.
 *
 * A folder is moved away on LANE_FOLDERS, and the slow removal follows on LANE_TRASH. Event loop
 * only, except where noted. */
#ifndef ADMIN_SUPERVISOR_DISPOSAL_H
#define ADMIN_SUPERVISOR_DISPOSAL_H

#include "admin/supervisor/state.h"

#include <sqlite3.h>

typedef enum {
    RELEASE_IF_EMPTY = 0, /* The run's own folder, unless it has left files there. */
    RELEASE_RUN = 1 << 0, /* That folder, with its files. */
    /* The folder of the run's name, and the program's links to artifacts. */
    RELEASE_PROGRAM = 1 << 1,
} Release;

/* Removes what `what` names. The removal counts in run->releases until it is over, and then the
 * run's watchers are told. */
void disposal_release(Supervisor *supervisor, Run *run, Release what);

/* Removes the folder of a run that has left the history. Any thread may call. */
void disposal_forget(Supervisor *supervisor, int64_t id);

/* Removes what the previous server left behind and the history has no use for. Files in a named
 * program's folder stay: they may be newer than the database. Call before the first launch. */
void disposal_sweep(Supervisor *supervisor, sqlite3 *db);

#endif
