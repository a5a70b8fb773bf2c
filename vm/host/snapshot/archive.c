#include "host/snapshot/archive.h"

#include "base/hash.h"
#include "classes/image.h"
#include "os/clock.h"
#include "os/executable.h"
#include "runtime/library.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <zlib.h>

#define MAGIC "Atoll snapshot\n"
#define DAMAGED "the snapshot is damaged"

/* A piece is summed while it is still in the processor's cache. */
enum { PIECE_BYTES = 256 << 10 };

static uint64_t hash_more(uint64_t hash, const char *text)
{
    return hash_long(hash, text, strlen(text));
}

/* The state of zlib's streams is kept as it is. */
static uint64_t hash_build(void)
{
    MemorySpan id = executable_build_id();
    uintptr_t layout = (uintptr_t)deflate - (uintptr_t)inflate;
    return hash_more(hash_long(layout, id.start, id.size), zlibVersion());
}

static uint64_t hash_jdk(void)
{
    const struct stat *image = image_status();
    const int64_t facts[] = {(int64_t)image->st_ino, image->st_size,        image->st_mtim.tv_sec,
                             image->st_mtim.tv_nsec, image->st_ctim.tv_sec, image->st_ctim.tv_nsec};
    return hash_more(hash_long(0, (const char *)facts, sizeof facts), image_jdk_dir());
}

/* The user's entry takes long to look up, so it counts as it was when the process first asked. */
static uint64_t hash_machine(void)
{
    static _Atomic uint64_t surroundings;
    char text[2 * PATH_MAX] = "";
    FILE *out = surroundings ? NULL : fmemopen(text, sizeof text - 1, "w");
    if (out) {
        library_describe_surroundings(out);
        fclose(out);
        surroundings = hash_more(0, text) | 1;
    }
    gethostname(text, HOST_NAME_MAX + 1);
    return hash_more(surroundings, text);
}

static uint64_t sum_header(const ArchiveHeader *header)
{
    return hash_long(0, (const char *)&header->build,
                     sizeof *header - offsetof(ArchiveHeader, build));
}

static uint64_t offset_of(const ArchiveHeader *header, size_t part)
{
    uint64_t offset = sizeof *header;
    while (part--)
        offset +=
            header->sizes[part] + howmany(header->sizes[part], PIECE_BYTES) * sizeof(uint64_t);
    return offset;
}

static int write_at(int fd, const void *data, size_t size, uint64_t *offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(fd, (const char *)data + done, size - done, (off_t)(*offset + done));
        if (count < 0)
            return errno;
        done += (size_t)count;
    }
    *offset += size;
    return 0;
}

/* The header comes last, so a file that is cut short is not even taken for a snapshot. */
int archive_write(const Snapshot *snapshot, int fd, uint64_t max_bytes)
{
    ArchiveHeader header = {MAGIC, .build = hash_build(), .jdk = hash_jdk(),
                            .machine = hash_machine(),
                            .salt = (uint64_t)clock_read(CLOCK_REALTIME) * HASH_SPREAD};
    for (size_t i = 0; i < PART_COUNT; i++)
        header.sizes[i] = snapshot->parts[i].size;
    header.checksum = sum_header(&header);
    int error = offset_of(&header, PART_COUNT) > max_bytes ? ENOSPC : 0;
    uint64_t offset = sizeof header;
    for (const OutBytes *part = snapshot->parts; part < snapshot->parts + PART_COUNT; part++) {
        for (size_t done = 0; !error && done < part->size; done += PIECE_BYTES) {
            size_t size = MIN(part->size - done, (size_t)PIECE_BYTES);
            uint64_t checksum = hash_long(header.salt + offset, part->data + done, size);
            if (!(error = write_at(fd, part->data + done, size, &offset)))
                error = write_at(fd, &checksum, sizeof checksum, &offset);
        }
    }
    return error ? error : write_at(fd, &header, sizeof header, &(uint64_t){0});
}

bool archive_open(Archive *archive, int fd, Obstacle *obstacle)
{
    ArchiveHeader *header = &archive->header;
    struct stat status;
    archive->fd = fd;
    if (pread(fd, header, sizeof *header, 0) != sizeof *header || fstat(fd, &status) != 0 ||
        memcmp(header->magic, MAGIC, sizeof header->magic) != 0)
        return obstruct(obstacle, DAMAGED);
    if (header->checksum != sum_header(header))
        return obstruct(obstacle, DAMAGED "%s",
                        header->build == hash_build() ? ""
                                                      : ", or another build of Atoll has taken it");
    if (header->build != hash_build())
        return obstruct(obstacle, "its snapshot is from another build of Atoll");
    if (offset_of(header, PART_COUNT) != (uint64_t)status.st_size)
        return obstruct(obstacle, DAMAGED);
    if (header->jdk != hash_jdk())
        return obstruct(obstacle, "the JDK has changed");
    return header->machine == hash_machine() ||
           obstruct(obstacle, "the machine's name, kernel, processors or user have changed");
}

/* Reads, since a mapping would turn a bad sector into a signal. With a taker, `to` holds one piece.
 */
static bool read_pieces(const Archive *archive, SnapshotPart part, char *to, PieceTaker *take,
                        void *context, Obstacle *obstacle)
{
    const ArchiveHeader *header = &archive->header;
    uint64_t offset = offset_of(header, part);
    for (size_t done = 0; done < header->sizes[part]; done += PIECE_BYTES) {
        size_t size = MIN(header->sizes[part] - done, (size_t)PIECE_BYTES);
        uint64_t checksum = 0;
        const struct iovec places[] = {{to, size}, {&checksum, sizeof checksum}};
        ssize_t count = preadv(archive->fd, places, COUNT_OF(places), (off_t)offset);
        if (count != (ssize_t)(size + sizeof checksum))
            return obstruct(obstacle, "the snapshot cannot be read: %s",
                            strerror(count < 0 ? errno : EIO));
        if (checksum != hash_long(header->salt + offset, to, size))
            return obstruct(obstacle, DAMAGED);
        offset += (uint64_t)count;
        if (take)
            take(context, to, size);
        else
            to += size;
    }
    return true;
}

bool archive_stream(const Archive *archive, SnapshotPart part, PieceTaker *take, void *context,
                    Obstacle *obstacle)
{
    char *piece = malloc(PIECE_BYTES);
    bool ok = piece ? read_pieces(archive, part, piece, take, context, obstacle)
                    : obstruct(obstacle, NO_MEMORY_FOR_SNAPSHOT);
    free(piece);
    return ok;
}

bool archive_take(const Archive *archive, SnapshotPart part, OutBytes *to, Obstacle *obstacle)
{
    size_t size = archive->header.sizes[part];
    *to = (OutBytes){.data = malloc(size + 1), size, size};
    return to->data ? read_pieces(archive, part, to->data, NULL, NULL, obstacle)
                    : obstruct(obstacle, NO_MEMORY_FOR_SNAPSHOT);
}
