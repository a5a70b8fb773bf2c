/* archive.h: a snapshot in a file: a header, and the parts, each with a checksum.
 *
 * The header also says for which build, JDK and machine the snapshot is true. All functions wait
 * for the disk. */
#ifndef VM_HOST_SNAPSHOT_ARCHIVE_H
#define VM_HOST_SNAPSHOT_ARCHIVE_H

#include "host/snapshot/parts.h"

typedef struct {
    char magic[16];
    uint64_t checksum; /* Of the rest of the header. */
    uint64_t build;    /* These three are hashes. */
    uint64_t jdk;
    uint64_t machine;
    uint64_t sizes[PART_COUNT];
    uint64_t checksums[PART_COUNT];
} ArchiveHeader;

typedef struct {
    int fd;
    ArchiveHeader header;
} Archive;

/* As atoll_isolate_save_snapshot. */
int archive_write(const Snapshot *snapshot, int fd, uint64_t max_bytes);

/* Reads and checks the header. */
bool archive_open(Archive *archive, int fd, Obstacle *obstacle);

/* These read and check a part: into room for all of it, or into an empty OutBytes. */
bool archive_read(const Archive *archive, SnapshotPart part, char *to, Obstacle *obstacle);
bool archive_take(const Archive *archive, SnapshotPart part, OutBytes *to, Obstacle *obstacle);

#endif
