/* A file has a header and its identity on its first page, and then the parts.
 *
 * To compute the checksum at every start would take a good part of the time that the file saves. So
 * whoever has found it right leaves a *seal* beside the file, which holds until the file's inode or
 * ctime changes, or the machine restarts. That last is why nothing need be synced: after a power
 * failure, the checksum is computed again. */
#include "os/cache_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/hash.h"
#include "os/pages.h"

#define DRAFT "draft"
#define NAME_PATTERN "????????????????.boot"

enum {
    READ_FLAGS = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
    LEAST_ROOM_BYTES = 64 << 20, /* Several times a file's size, so as not to fill a disk. */
};

typedef struct {
    uint64_t checksum; /* Of all that follows it. */
    uint64_t sizes[CACHE_FILE_PARTS];
    uint64_t identity_size;
    char identity[PAGE_BYTES - (CACHE_FILE_PARTS + 2) * sizeof(uint64_t)];
} CacheHeader;

typedef struct {
    uint64_t checksum;
    dev_t device;
    ino_t inode;
    struct timespec changed_at;
    char boot_id[40];
} Seal;

typedef struct {
    char text[sizeof((CacheFile){0}.name) + sizeof ".seal"];
} SealName;

static bool is_ours_alone(const struct stat *status)
{
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

/* Under sudo, root must not leave a folder of its own in the user's home. */
static void make_folder(const char *path, int levels)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    const char *parent = dirname(copy);
    if (levels > 1 && access(parent, F_OK) != 0)
        make_folder(parent, levels - 1);
    struct stat status;
    if (geteuid() != 0 || (stat(parent, &status) == 0 && status.st_uid == 0))
        mkdir(path, S_IRWXU);
}

bool cache_file_open(CacheFile *file, const char *folder, MemorySpan identity, bool may_write)
{
    if (identity.size > sizeof((CacheHeader){0}.identity))
        return false;
    int flags = (may_write ? O_RDONLY : O_PATH) | O_DIRECTORY | O_CLOEXEC;
    *file = (CacheFile){open(folder, flags), may_write, identity, ""};
    if (file->folder < 0 && errno == ENOENT && may_write) {
        make_folder(folder, 2);
        file->folder = open(folder, flags);
    }
    if (file->folder < 0)
        return false;
    snprintf(file->name, sizeof file->name, "%016" PRIx64 ".boot",
             hash_words(identity.start, identity.size));
    struct stat status;
    if (fstat(file->folder, &status) == 0 && is_ours_alone(&status))
        return true;
    cache_file_close(file);
    return false;
}

void cache_file_close(const CacheFile *file)
{
    close(file->folder);
}

static bool read_start(int folder, const char *name, void *data, size_t size)
{
    int fd = openat(folder, name, READ_FLAGS);
    if (fd < 0)
        return false;
    bool is_read = read(fd, data, size) > 0;
    close(fd);
    return is_read;
}

static SealName seal_name(const char *name)
{
    SealName seal;
    snprintf(seal.text, sizeof seal.text, "%.*s.seal", (int)sizeof((CacheFile){0}.name) - 1, name);
    return seal;
}

/* False if the kernel does not say which boot this is. */
static bool make_seal(Seal *seal, const CacheHeader *header, const struct stat *status)
{
    *seal = (Seal){header->checksum, status->st_dev, status->st_ino, status->st_ctim, ""};
    return read_start(AT_FDCWD, "/proc/sys/kernel/random/boot_id", seal->boot_id,
                      sizeof seal->boot_id);
}

static bool has_seal(const CacheFile *file, const Seal *seal)
{
    Seal found = {0};
    return read_start(file->folder, seal_name(file->name).text, &found, sizeof found) &&
           memcmp(&found, seal, sizeof found) == 0;
}

static int create(const CacheFile *file, const char *name)
{
    unlinkat(file->folder, name, 0);
    return openat(file->folder, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
}

/* A seal that is half written matches nothing. */
static void leave_seal(const CacheFile *file, const Seal *seal)
{
    int fd = file->may_write ? create(file, seal_name(file->name).text) : -1;
    if (fd < 0)
        return;
    if (write(fd, seal, sizeof *seal) != sizeof *seal)
        unlinkat(file->folder, seal_name(file->name).text, 0);
    close(fd);
}

/* Reads, since a mapping would turn a bad sector into a signal. A change to any one word is sure to
 * change the result. */
static bool compute_checksum(int fd, size_t size, uint64_t *checksum)
{
    enum { STEP_BYTES = 32 << 10 };
    char *buffer = malloc(STEP_BYTES);
    size_t done = sizeof *checksum;
    *checksum = 0;
    while (buffer && done < size) {
        size_t step = MIN(size - done, STEP_BYTES);
        if (pread(fd, buffer, step, (off_t)done) != (ssize_t)step)
            break;
        uint64_t hash = hash_words(buffer, step);
        *checksum = hash_word(*checksum, (const char *)&hash);
        done += step;
    }
    free(buffer);
    return done == size;
}

/* Returns the file's size. */
static size_t lay_out(const CacheHeader *header, int fd, FilePages parts[static CACHE_FILE_PARTS])
{
    size_t end = sizeof *header;
    for (size_t i = 0; i < CACHE_FILE_PARTS; i++) {
        parts[i] = (FilePages){fd, end, header->sizes[i]};
        end += header->sizes[i];
    }
    return end;
}

static bool can_map(int fd)
{
    void *page = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    return page != MAP_FAILED && munmap(page, PAGE_BYTES) == 0;
}

static bool is_usable(const CacheFile *file, int fd, FilePages parts[static CACHE_FILE_PARTS])
{
    struct stat status;
    CacheHeader header;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || !is_ours_alone(&status) ||
        pread(fd, &header, sizeof header, 0) != sizeof header ||
        header.identity_size != file->identity.size ||
        memcmp(header.identity, file->identity.start, file->identity.size) != 0 ||
        lay_out(&header, fd, parts) != (size_t)status.st_size)
        return false;
    Seal seal;
    bool can_seal = make_seal(&seal, &header, &status);
    if (can_seal && has_seal(file, &seal))
        return true;
    uint64_t checksum = 0;
    bool is_whole = compute_checksum(fd, (size_t)status.st_size, &checksum) &&
                    checksum == header.checksum && can_map(fd);
    if (is_whole && can_seal)
        leave_seal(file, &seal);
    return is_whole;
}

bool cache_file_read(const CacheFile *file, FilePages parts[static CACHE_FILE_PARTS])
{
    int fd = openat(file->folder, file->name, READ_FLAGS);
    if (fd < 0)
        return false;
    if (is_usable(file, fd, parts))
        return true;
    close(fd);
    return false;
}

bool cache_file_claim(const CacheFile *file)
{
    struct statvfs disk;
    struct rlimit limit;
    return file->may_write && faccessat(file->folder, ".", W_OK, 0) == 0 &&
           fstatvfs(file->folder, &disk) == 0 &&
           disk.f_bavail * disk.f_frsize >= LEAST_ROOM_BYTES &&
           getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= LEAST_ROOM_BYTES &&
           flock(file->folder, LOCK_EX | LOCK_NB) == 0;
}

/* False if there is room already, or none can be made. By default the kernel notes a file's use
 * about once a day, which is enough to tell an old build's. */
static bool remove_oldest(const CacheFile *file)
{
    struct dirent **entries = NULL;
    int entry_count = scandirat(file->folder, ".", &entries, NULL, NULL);
    char oldest[NAME_MAX + 1] = "";
    double oldest_use = 0;
    int count = 0;
    for (int i = 0; i < entry_count; i++) {
        const char *name = entries[i]->d_name;
        struct stat status;
        if (fnmatch(NAME_PATTERN, name, 0) == 0 && strcmp(name, file->name) != 0 &&
            fstatat(file->folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
            double use = (double)status.st_atim.tv_sec + (double)status.st_atim.tv_nsec * 1e-9;
            if (!count++ || use < oldest_use) {
                oldest_use = use;
                snprintf(oldest, sizeof oldest, "%s", name);
            }
        }
        free(entries[i]);
    }
    free(entries);
    if (count < CACHE_FOLDER_FILES)
        return false;
    unlinkat(file->folder, seal_name(oldest).text, 0);
    return unlinkat(file->folder, oldest, 0) == 0;
}

static bool write_at(int fd, const void *data, size_t size, size_t offset)
{
    return pwrite(fd, data, size, (off_t)offset) == (ssize_t)size;
}

static bool fill(int fd, CacheHeader *header, const MemorySpan parts[static CACHE_FILE_PARTS])
{
    FilePages places[CACHE_FILE_PARTS];
    size_t size = lay_out(header, fd, places);
    bool ok = write_at(fd, header, sizeof *header, 0);
    for (size_t i = 0; ok && i < CACHE_FILE_PARTS; i++)
        ok = write_at(fd, parts[i].start, parts[i].size, places[i].offset);
    return ok && ftruncate(fd, (off_t)size) == 0 && compute_checksum(fd, size, &header->checksum) &&
           write_at(fd, &header->checksum, sizeof header->checksum, 0);
}

/* The next writer removes the draft of one that has died. */
void cache_file_write(const CacheFile *file, const MemorySpan parts[static CACHE_FILE_PARTS])
{
    CacheHeader header = {.identity_size = file->identity.size};
    memcpy(header.identity, file->identity.start, file->identity.size);
    for (size_t i = 0; i < CACHE_FILE_PARTS; i++)
        header.sizes[i] = roundup(parts[i].size, PAGE_BYTES);
    while (remove_oldest(file))
        continue;
    int fd = create(file, DRAFT);
    if (fd < 0)
        return;
    struct stat status;
    Seal seal;
    if (!fill(fd, &header, parts) || renameat(file->folder, DRAFT, file->folder, file->name) != 0)
        unlinkat(file->folder, DRAFT, 0);
    else if (can_map(fd) && fstat(fd, &status) == 0 && make_seal(&seal, &header, &status))
        leave_seal(file, &seal);
    close(fd);
}
