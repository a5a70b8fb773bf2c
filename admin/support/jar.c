#include "admin/support/jar.h"

#include "admin/support/clock.h"
#include "admin/support/error.h"
#include "admin/support/memo.h"
#include "base/text.h"
#include "base/zip.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

/* ---- Bytes in memory ---- */

static bool inflates_to(const char *packed, ZipContent content)
{
    z_stream stream = {.next_in = (const Bytef *)packed,
                       .avail_in = (uInt)MIN(content.packed_size, UINT32_MAX)};
    uLong crc = 0;
    int result = inflateInit2(&stream, -MAX_WBITS);
    while (result == Z_OK && stream.total_out <= content.size) {
        Bytef part[16 << 10];
        stream.next_out = part;
        stream.avail_out = sizeof part;
        result = inflate(&stream, Z_NO_FLUSH);
        crc = crc32_z(crc, part, sizeof part - stream.avail_out);
    }
    inflateEnd(&stream);
    return result == Z_STREAM_END && crc == content.crc;
}

/* archive holds all that comes before the directory. */
static bool is_intact(ZipContent content, const char *archive, size_t size)
{
    if (content.offset > size || size - content.offset < ZIP_LOCAL_BYTES)
        return false;
    size_t header = zip_local_length(archive + content.offset);
    size_t start = content.offset + header;
    if (!header || start > size || size - start < content.packed_size)
        return false;
    if (content.method == ZIP_STORED)
        return crc32_z(0, (const Bytef *)archive + start, content.packed_size) == content.crc;
    return content.method == ZIP_DEFLATED && inflates_to(archive + start, content);
}

/* A jar that is cut off may happen to end with the end record of a jar nested in it. The file then
 * starts with an entry, though the archive seems to begin later. */
static bool is_nested(const char *data, size_t size, ZipDirectory directory)
{
    return directory.base > 0 && size >= ZIP_LOCAL_BYTES && zip_local_length(data);
}

bool jar_check(const char *data, size_t size, AtollError *error)
{
    size_t tail_start = size - MIN(size, ZIP_MAX_TAIL_BYTES);
    ZipDirectory directory;
    if (!zip_find_directory(data + tail_start, size - tail_start, tail_start, &directory) ||
        is_nested(data, size, directory))
        return error_set(error, "its end is missing");
    const char *entries = data + directory.start;
    if (!zip_entries_fill(entries, directory.size))
        return error_set(error, "its directory is damaged");
    for (const char *entry = entries; entry < entries + directory.size;
         entry += zip_entry_length(entry)) {
        size_t length;
        const char *name = zip_entry_name(entry, &length);
        if (!is_intact(zip_entry_content(entry), data + directory.base,
                       directory.start - directory.base))
            return error_set(error, "its entry %.*s is damaged", (int)length, name);
    }
    return true;
}

/* ---- A file. The functions that give an int give 0 or an errno value. ---- */

/* Enough for some 300,000 entries. The server reads no more, since no budget counts this memory. */
enum { MAX_DIRECTORY_BYTES = 32 << 20 };

/* A file that has changed more lately than this could change again and keep its time. */
enum { SETTLING_SECONDS = 2 };

typedef struct {
    const char *text;
    size_t length;
} NamePart;

struct JarFile {
    int fd;
    int64_t *allowance;
    ZipDirectory directory;
    char *entries;                /* NULL until they are needed. */
    char identity[96 + NAME_MAX]; /* For the memo; empty if its state cannot be named. */
};

static bool may_read(const JarFile *jar, uint64_t bytes)
{
    *jar->allowance = bytes > MAX_DIRECTORY_BYTES ? -1 : *jar->allowance - (int64_t)bytes;
    return *jar->allowance >= 0;
}

static int read_part(int fd, char *part, size_t size, uint64_t start)
{
    ssize_t count = pread(fd, part, size, (off_t)start);
    return count < 0 ? errno : (size_t)count == size ? 0 : ENOEXEC;
}

static int search_tail(int fd, size_t size, size_t length, ZipDirectory *directory)
{
    char tail[ZIP_MAX_TAIL_BYTES];
    length = MIN(size, length);
    int cause = read_part(fd, tail, length, size - length);
    return cause || zip_find_directory(tail, length, size - length, directory) ? cause : ENOEXEC;
}

static int read_entries(JarFile *jar)
{
    const ZipDirectory *directory = &jar->directory;
    char *entries = malloc(directory->size + 1);
    int cause = entries ? read_part(jar->fd, entries, directory->size, directory->start) : ENOMEM;
    if (!cause && !zip_entries_fill(entries, directory->size))
        cause = ENOEXEC;
    if (cause)
        free(entries);
    else
        jar->entries = entries;
    return cause;
}

static int read_directory(JarFile *jar, size_t size)
{
    ZipDirectory *directory = &jar->directory;
    int cause = search_tail(jar->fd, size, ZIP_USUAL_TAIL_BYTES, directory);
    if (cause == ENOEXEC)
        cause = search_tail(jar->fd, size, ZIP_MAX_TAIL_BYTES, directory);
    if (cause)
        return cause;
    if (!may_read(jar, directory->size))
        return EFBIG;
    if (*jar->identity && memo_recall(jar->identity, &(OutBytes){0}))
        return 0;
    cause = read_entries(jar);
    if (!cause && *jar->identity)
        memo_keep(jar->identity, NULL, 0);
    return cause;
}

/* Each link to a file changes its ctime. But an artifact has the time of its upload, and a copy of
 * code the name of its original's state. */
static void identify(JarFile *jar, const char *path, const struct stat *status, bool is_fixed)
{
    struct timespec time = is_fixed ? status->st_mtim : status->st_ctim;
    if (is_fixed || clock_epoch_ns() / NS_PER_SECOND - time.tv_sec > SETTLING_SECONDS)
        snprintf(jar->identity, sizeof jar->identity, "%jx-%jx-%jx-%jx-%lx%s",
                 (uintmax_t)status->st_dev, (uintmax_t)status->st_ino, (uintmax_t)status->st_size,
                 (uintmax_t)time.tv_sec, time.tv_nsec, is_fixed ? strrchr(path, '/') : "");
}

/* Call close_file whether or not this succeeds. */
static int open_file(JarFile *jar, const char *path, bool is_fixed, int64_t *allowance)
{
    *jar = (JarFile){.fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    jar->allowance = allowance;
    struct stat status;
    if (jar->fd < 0 || fstat(jar->fd, &status) != 0)
        return errno;
    identify(jar, path, &status, is_fixed);
    return read_directory(jar, (size_t)status.st_size);
}

static void close_file(const JarFile *jar)
{
    if (jar->fd >= 0)
        close(jar->fd);
    free(jar->entries);
}

int jar_check_file(const char *path)
{
    JarFile jar;
    int64_t allowance = MAX_DIRECTORY_BYTES;
    int cause = open_file(&jar, path, false, &allowance);
    close_file(&jar);
    return cause == EFBIG ? 0 : cause;
}

JarFile *jar_open(const char *path, const char *data_dir, int64_t *allowance)
{
    bool is_fixed = data_dir && starts_with(path, data_dir) &&
                    starts_with(path + strlen(data_dir), "/artifacts/");
    JarFile *jar = malloc(sizeof *jar);
    if (jar && open_file(jar, path, is_fixed, allowance) == 0)
        return jar;
    jar_close(jar);
    return NULL;
}

void jar_close(JarFile *jar)
{
    if (jar)
        close_file(jar);
    free(jar);
}

/* Without a suffix, the name must be the prefix, in any letter case. */
static bool is_wanted(const char *entry, NamePart prefix, NamePart suffix)
{
    size_t length;
    const char *name = zip_entry_name(entry, &length);
    if (!suffix.text)
        return length == prefix.length && !strncasecmp(name, prefix.text, length);
    return length >= prefix.length + suffix.length && !memcmp(name, prefix.text, prefix.length) &&
           !memcmp(name + length - suffix.length, suffix.text, suffix.length);
}

/* Returns copies of the entries that are wanted, in a row. A large jar has a directory of some
 * megabytes, of which each launch asks the same few things. */
static OutBytes select_entries(JarFile *jar, const char *prefix, const char *suffix)
{
    OutBytes found = {0};
    char question[2 * PATH_MAX];
    bool is_kept = *jar->identity && snprintf(question, sizeof question, "%s/%zu%c%s%s",
                                              jar->identity, strlen(prefix), suffix ? '*' : '=',
                                              prefix, suffix ? suffix : "") < (int)sizeof question;
    if ((is_kept && memo_recall(question, &found)) || (!jar->entries && read_entries(jar) != 0))
        return found;
    NamePart head = {prefix, strlen(prefix)};
    NamePart tail = {suffix, suffix ? strlen(suffix) : 0};
    const char *end = jar->entries + jar->directory.size;
    for (const char *entry = jar->entries; entry < end && (suffix || !found.size);
         entry += zip_entry_length(entry)) {
        if (is_wanted(entry, head, tail))
            out_bytes_add(&found, entry, zip_entry_length(entry));
    }
    if (is_kept && !found.has_failed)
        memo_keep(question, found.data, found.size);
    return found;
}

void jar_list(JarFile *jar, const char *prefix, const char *suffix,
              void (*visit)(void *context, const char *name), void *context)
{
    OutBytes found = select_entries(jar, prefix, suffix);
    for (size_t at = 0; at < found.size; at += zip_entry_length(found.data + at)) {
        char name[PATH_MAX];
        size_t length;
        const char *text = zip_entry_name(found.data + at, &length);
        if (snprintf(name, sizeof name, "%.*s", (int)length, text) < (int)sizeof name)
            visit(context, name);
    }
    out_bytes_free(&found);
}

static bool find_content(JarFile *jar, const char *name, ZipContent *content)
{
    OutBytes found = select_entries(jar, name, NULL);
    bool is_there = found.size > 0;
    if (is_there)
        *content = zip_entry_content(found.data);
    out_bytes_free(&found);
    return is_there;
}

/* Fills text with the first size bytes of the deflated data at start. */
static bool inflate_part(int fd, uint64_t start, uint64_t packed_size, char *text, size_t size)
{
    z_stream stream = {.avail_out = (uInt)size};
    stream.next_out = (Bytef *)text;
    int result = inflateInit2(&stream, -MAX_WBITS);
    while (result == Z_OK && stream.avail_out > 0) {
        char part[4096];
        stream.next_in = (const Bytef *)part;
        stream.avail_in = (uInt)MIN(packed_size - stream.total_in, sizeof part);
        result = read_part(fd, part, stream.avail_in, start + stream.total_in) == 0
                     ? inflate(&stream, Z_NO_FLUSH)
                     : Z_ERRNO;
    }
    inflateEnd(&stream);
    return stream.avail_out == 0;
}

char *jar_read(JarFile *jar, const char *name, size_t max_bytes, size_t *size_read)
{
    ZipContent content;
    if (!find_content(jar, name, &content))
        return NULL;
    uint64_t start = jar->directory.base + content.offset;
    char local[ZIP_LOCAL_BYTES];
    if (read_part(jar->fd, local, sizeof local, start) != 0 || !zip_local_length(local))
        return NULL;
    start += zip_local_length(local);
    size_t size = *size_read = MIN(content.size, max_bytes);
    /* Deflated data may be padded without end, but no real packer needs twice the text's size. */
    uint64_t packed_size = MIN(content.packed_size, 2 * size + BUFSIZ);
    char *text = may_read(jar, MAX(size, packed_size)) ? calloc(1, size + 1) : NULL;
    if (text &&
        (content.method == ZIP_STORED ? read_part(jar->fd, text, size, start) == 0
                                      : inflate_part(jar->fd, start, packed_size, text, size)))
        return text;
    free(text);
    return NULL;
}
