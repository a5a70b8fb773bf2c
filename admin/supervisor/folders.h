/* folders.h: the folders that runs have to themselves, under work/.
 *
 * A named program's folder belongs to its name; an unnamed run's belongs to that run. Folders are
 * made and moved away (disposal.h) on LANE_FOLDERS, in the order in which that was asked for, so
 * the next holder of a name never meets what the last one left. */
#ifndef ADMIN_SUPERVISOR_FOLDERS_H
#define ADMIN_SUPERVISOR_FOLDERS_H

#include "admin/store/table.h"
#include "admin/support/data_dir.h"

#include <jansson.h>

/* name may be NULL. Any thread may call. */
Path folder_path(const DataDir *dir, const char *name, int64_t id);

/* Makes the run's folder. Call on LANE_FOLDERS. */
bool folders_prepare(const DataDir *dir, const RunRow *row, const json_t *spec, AtollError *error);

/* Before schema version 2, a named run's folder was named by its id. This hands such a folder of a
 * current run to the run's name. Files that the name has already, as after the restore of an old
 * backup, are newer and stay. Waits for the disk. */
bool folders_upgrade(const DataDir *dir, const RunRow *row, AtollError *error);

#endif
