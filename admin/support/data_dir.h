/* data_dir.h: the folder in which a server keeps everything, and its layout.
 *
 *   atoll.db       history and desired state      atoll.lock     held by the running server
 *   admin.token    may do anything                viewer.token   may only read
 *   metrics.token  reads /metrics and discovery   java.sock      takes the commands of atoll java
 *   server.url     where the server listens       artifacts/     uploaded jars
 *   work/NAME/     a named program's own folder   work/ID/       an unnamed isolate's
 *   KIND-NUMBER    marks (mark.h)                 cache/         the VM's boot, for cells
 *   snapshots/     see snapshots/folder.h
 *
 * Names that start with a dot are the server's own business.
 *
 * Any thread may call. All but data_dir_path wait for the disk. */
#ifndef ADMIN_SUPPORT_DATA_DIR_H
#define ADMIN_SUPPORT_DATA_DIR_H

#include "vm/atoll.h"

#include <limits.h>

/* The prefix of a file's name while the file is still being written. */
#define DRAFT_PREFIX ".draft-"

#define CACHE_FOLDER "cache"
#define SNAPSHOT_FOLDER "snapshots"
#define SNAPSHOT_CODE_PREFIX ".snapshot-" /* Of folders in artifacts/. */
#define CELL_PAGING_FOLDER ".paging"      /* Where cells make their nameless files. */

typedef struct {
    char text[PATH_MAX];
} Path;

typedef struct {
    Path root; /* Absolute, and short enough for any name below it. */
    int lock_fd;
    bool was_used; /* A server had used the directory before this one opened it. */
} DataDir;

/* Creates the folder if need be, and finds its absolute path. */
bool data_dir_create(Path *root, const char *path, AtollError *error);

/* Creates the folder if need be, and fails if it is unwritable or another server has it. */
bool data_dir_open(DataDir *dir, const char *path, AtollError *error);
void data_dir_close(DataDir *dir);

/* For a caller that only reads a data directory: takes no lock, and needs no data_dir_close. On
 * failure errno is set. */
bool data_dir_find(DataDir *dir, const char *path);
bool data_dir_is_served(const DataDir *dir);

__attribute__((format(printf, 2, 3))) Path data_dir_path(const DataDir *dir, const char *format,
                                                         ...);

bool data_dir_has(const DataDir *dir, const char *name);

/* The functions below set errno when they fail. */

/* Write and remove server.url. Writing works even on a full disk, if a server has written the file
 * before. */
bool data_dir_publish_url(const DataDir *dir, const char *url);
void data_dir_withdraw_url(const DataDir *dir);

/* Opens a new file that has no name, and so goes when it is closed. Returns its descriptor or -1.
 */
int data_dir_open_scratch(const DataDir *dir);

bool file_write(int fd, const void *data, size_t size);

/* Replaces a file atomically and durably, with one that only its owner may read. */
bool file_replace(const char *path, const void *data, size_t size);

/* Syncs the folder that holds path, so that creating, renaming or removing path survives a power
 * cut. */
bool folder_sync(const char *path);

#endif
