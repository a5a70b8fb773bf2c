/* restore.h: unpacks a backup (backup.h). Waits for the disk.
 *
 * Each top-level file or folder gets its real name only once it is whole, and the backup's tables
 * are dropped last. So after a failure or a crash, the next start resumes the work. */
#ifndef ADMIN_STORE_RESTORE_H
#define ADMIN_STORE_RESTORE_H

#include "admin/support/data_dir.h"

#include <sqlite3.h>

/* If db is a backup, makes it a plain database. A token, artifact or program's folder that is in
 * the data directory already is newer, and stays as it is. */
bool restore_backup(sqlite3 *db, const DataDir *dir, AtollError *error);

#endif
