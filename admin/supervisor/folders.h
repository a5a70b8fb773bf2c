/* folders.h: the folders that runs have to themselves, under work/.
 *
 * A named program's belongs to its name, and an unnamed run's to that one run. Folders are
 * made and moved away on LANE_FOLDERS, in the order in which that was asked for, so the next holder
 * of a name never meets what the last one left. The slow removal follows on LANE_TRASH. */
#ifndef ADMIN_SUPERVISOR_FOLDERS_H
#define ADMIN_SUPERVISOR_FOLDERS_H

#include "admin/supervisor/supervisor.h"

#include <sqlite3.h>

/* name may be NULL. Any thread may call. */
Path folder_path(const DataDir *dir, const char *name, int64_t id);

/* Makes the run's folder, and keeps its artifacts. Call on LANE_FOLDERS. */
bool folders_prepare(const DataDir *dir, const RunRow *row, const json_t *spec, AtollError *error);

typedef enum {
    RELEASE_IF_EMPTY = 0,     /* The run's own folder, unless it has left files there. */
    RELEASE_RUN = 1 << 0,     /* That folder, with its files. */
    RELEASE_PROGRAM = 1 << 1, /* The folder of its name, and the artifacts that it keeps. */
} Release;

/* Removes them. It counts in run->releases meanwhile, and then the watchers are told. */
void folders_release(Supervisor *supervisor, Run *run, Release what);

/* Removes the folder of a run that has left the history. Any thread may call. */
void folders_forget(Supervisor *supervisor, int64_t id);

/* Hands a current run's folder from before schema version 2 to its name. Files that the name
 * has already, as after the restore of an old backup, are newer and stay. Waits for the disk. */
bool folders_upgrade(const DataDir *dir, const RunRow *row, AtollError *error);

/* Removes what the last server left behind and the history has no use for. Files in the folder of a
 * name stay: they may be newer than the database. Call before the first launch. */
void folders_sweep(Supervisor *supervisor, sqlite3 *db);

#endif
