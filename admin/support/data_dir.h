/* data_dir.h: the folder in which a server keeps everything, and its layout.
 *
 *   atoll.db       history and desired state      atoll.lock     held by the running server
 *   admin.token    may do anything                viewer.token   may only read
 *   server.url     where the server listens       artifacts/     uploaded jars
 *   work/ID/       an isolate's default cwd
 *
 * Any thread may call. All but data_dir_path wait for the disk. */
#ifndef ADMIN_SUPPORT_DATA_DIR_H
#define ADMIN_SUPPORT_DATA_DIR_H

#include "vm/atoll.h"

#include <limits.h>

typedef struct {
    char text[PATH_MAX];
} Path;

typedef struct {
    Path root; /* Absolute, and short enough for any name below it. */
    int lock_fd;
} DataDir;

/* Creates the folder if need be, and fails if it is unwritable or another server has it. */
bool data_dir_open(DataDir *dir, const char *path, AtollError *error);
void data_dir_close(DataDir *dir);

__attribute__((format(printf, 2, 3))) Path data_dir_path(const DataDir *dir, const char *format,
                                                         ...);

/* Replaces a file in one step with one that only its owner may read. On failure errno is set. */
bool file_replace(const char *path, const void *data, size_t size);

/* Removes a folder and what is in it, following no link. A missing one is no error. */
void remove_tree(const char *path);

#endif
