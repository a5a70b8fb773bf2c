/* database.h: the file atoll.db: whether it is sound, and connecting to it. Waits for the disk. */
#ifndef ADMIN_STORE_DATABASE_H
#define ADMIN_STORE_DATABASE_H

#include "admin/support/data_dir.h"

#include <sqlite3.h>

#define DATABASE_FILE "atoll.db"

/* Creates the database in a new data directory, unpacks a backup that was put in its place, and
 * brings it to the current schema. Otherwise it writes nothing. Refuses one that is missing,
 * empty or damaged. */
bool database_prepare(const DataDir *dir, AtollError *error);

/* sqlite's connections coordinate through a shared-memory file, for which a full disk may have no
 * room. They can do without it if they are exclusive: all in this process, with other processes
 * locked out. database_connect_first sets *is_exclusive if that is needed. Close *db whether or not
 * these succeed. */
bool database_connect_first(const char *path, sqlite3 **db, bool *is_exclusive);
bool database_connect(const char *path, sqlite3 **db, bool is_exclusive);

/* Says why db has failed and, if the file is damaged, how to recover. Returns false. */
bool database_fail(sqlite3 *db, AtollError *error);

#endif
