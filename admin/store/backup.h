/* backup.h: one file that holds all that a server needs to go on elsewhere.
 *
 * It is a copy of the database with two more tables, which hold the tokens, the artifacts and the
 * named programs' folders. A server that finds it in the place of its database unpacks those.
 * Waits for the disk.
 *
 *   backup_entries  what a walk (walk.h) of each area met, in order: a folder comes before what it
 *                   holds, and again after that with is_left
 *   backup_data     a file's bytes, in chunks, without its holes */
#ifndef ADMIN_STORE_BACKUP_H
#define ADMIN_STORE_BACKUP_H

#include "admin/support/data_dir.h"

/* Called for a file that cannot be read, and so is left out of the backup. path may be
 * shortened. */
typedef void BackupOmission(const char *path, int cause);

/* Fills the empty file at path from a data directory, whether or not a server is using the
 * directory. The caller syncs the file. */
bool backup_write(const DataDir *dir, const char *path, BackupOmission *omit, AtollError *error);

#endif
