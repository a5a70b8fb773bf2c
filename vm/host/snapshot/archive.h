/* archive.h: a snapshot in a file: a header, and the parts, in pieces that each end with a
 * checksum.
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
    uint64_t salt; /* Of the pieces' checksums, so that no piece of another file passes. */
    uint64_t sizes[PART_COUNT];
} ArchiveHeader;

typedef struct {
    int fd;
    ArchiveHeader header;
} Archive;

/* As atoll_isolate_save_snapshot. */
int archive_write(const Snapshot *snapshot, int fd, uint64_t max_bytes);

/* Reads and checks the header. */
bool archive_open(Archive *archive, int fd, Obstacle *obstacle);

/* Reads and checks a part, into an empty OutBytes. */
bool archive_take(const Archive *archive, SnapshotPart part, OutBytes *to, Obstacle *obstacle);

/* Gives a part away piece by piece, each once it has been checked. */
typedef void PieceTaker(void *context, const char *piece, size_t size);
bool archive_stream(const Archive *archive, SnapshotPart part, PieceTaker *take, void *context,
                    Obstacle *obstacle);

#endif
