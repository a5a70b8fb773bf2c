/* class_pack.h: the class files below a folder, in one file.
 *
 * A pack has for each file its relative path with a NUL, its size in 8 bytes, and its contents. Any
 * thread may call. All wait for the disk. */
#ifndef ADMIN_SUPERVISOR_CLASS_PACK_H
#define ADMIN_SUPERVISOR_CLASS_PACK_H

#include <stdbool.h>
#include <stdint.h>

/* These two do not go into the folder `skipped`, and fail past 20,000 files of any kind. */

/* Hashes the files' names, sizes, inodes and times. False if there is no class file. */
bool class_pack_hash(const char *folder, const char *skipped, uint64_t *hash);
bool class_pack_write(const char *folder, const char *skipped, int out);

/* Makes the folder, which must not exist. */
bool class_pack_unpack(const char *pack, const char *folder);

#endif
