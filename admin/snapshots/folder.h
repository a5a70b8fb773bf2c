/* folder.h: the files of snapshots, in snapshots/ of the data directory.
 *
 * A snapshot is two files. ID.snapshot is what the VM has written, and is never changed. ID.label
 * says whose it is, and its mtime when it was last used. The label is written last, so whatever has
 * none is not whole.
 *
 * A snapshot also holds links to its program's copies of its code, in artifacts/.snapshot-ID/, so
 * that a program that resumes it need not copy them again. Any thread may call. All but
 * snapshot_folder_of_code wait for the disk. */
#ifndef ADMIN_SNAPSHOTS_FOLDER_H
#define ADMIN_SNAPSHOTS_FOLDER_H

#include "admin/support/data_dir.h"

typedef struct {
    char text[17];
} SnapshotId;

/* Owns its text. */
typedef struct {
    SnapshotId id;
    char *key;      /* The part of a spec that decides what its program does. It holds secrets. */
    char *name;     /* Of the program that was captured; or NULL. */
    int64_t run_id; /* Of its run; or ATOLL_NEVER. */
    char *run_created_at; /* Tells that run from one of another database. */
    char *java_version;
    int64_t size_bytes;
    int64_t code_bytes;
    int64_t created_ns; /* These two count from 1970. */
    int64_t used_ns;
} SnapshotLabel;

void snapshot_label_free(SnapshotLabel *label);

/* Takes the label's text. */
typedef void SnapshotLabelVisitor(void *context, SnapshotLabel *label);

/* Visits the snapshots that are whole, and removes all else. Returns how many labels were damaged.
 * Nothing may be written meanwhile. */
int snapshot_folder_scan(const DataDir *dir, SnapshotLabelVisitor *visit, void *context);

/* How much a new snapshot may take, so that the disk keeps room for all else. */
int64_t snapshot_folder_room(const DataDir *dir);

/* Writes to an empty file, and returns 0 or an errno value. It is called even if there is no file,
 * and fd is then -1. */
typedef int SnapshotFiller(void *context, int fd);

/* Makes a snapshot, durably, and fills in its label's id, sizes and times. `code` is the folder
 * of the copies, which need not exist. Returns 0, or an errno value and leaves nothing. */
int snapshot_folder_add(const DataDir *dir, SnapshotLabel *label, const char *code,
                        SnapshotFiller *fill, void *context);

Path snapshot_folder_of_code(const DataDir *dir, SnapshotId id);

/* A descriptor for reading; or -1, with errno set. */
int snapshot_folder_open(const DataDir *dir, SnapshotId id);

void snapshot_folder_touch(const DataDir *dir, SnapshotId id);

/* False with errno set. */
bool snapshot_folder_remove(const DataDir *dir, SnapshotId id);

#endif
