/* The zip format is PKWARE's APPNOTE.TXT. As in java.util.zip, a launch script may come before the
 * archive, and padding after it. */
#include "admin/support/jar.h"

#include "admin/support/error.h"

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

#define LOCAL_SIGNATURE "PK\3\4"
#define ENTRY_SIGNATURE "PK\1\2"
#define END_SIGNATURE "PK\5\6"
#define END64_SIGNATURE "PK\6\6"
#define LOCATOR_SIGNATURE "PK\6\7"

/* The fixed part of each record, and where its fields are. */
enum { LOCAL_BYTES = 30, LOCAL_NAME_SIZE = 26, LOCAL_EXTRA_SIZE = 28 };
enum {
    ENTRY_BYTES = 46,
    ENTRY_METHOD = 10,
    ENTRY_CRC = 16,
    ENTRY_PACKED_SIZE = 20,
    ENTRY_SIZE = 24,
    ENTRY_NAME_SIZE = 28,
    ENTRY_EXTRA_SIZE = 30,
    ENTRY_COMMENT_SIZE = 32,
    ENTRY_OFFSET = 42,
};
enum { END_BYTES = 22, END_SIZE = 12, END_OFFSET = 16, END_COMMENT_SIZE = 20 };
enum { END64_BYTES = 56, END64_SIZE = 40, END64_OFFSET = 48, LOCATOR_BYTES = 20 };

enum { METHOD_STORED = 0, METHOD_DEFLATED = 8, EXTRA_ZIP64 = 1 };

/* What can follow the directory. Nearly always there is no comment. */
enum {
    USUAL_TAIL_BYTES = END64_BYTES + LOCATOR_BYTES + END_BYTES,
    MAX_TAIL_BYTES = USUAL_TAIL_BYTES + UINT16_MAX,
};

typedef struct {
    uint64_t start; /* In the file. */
    uint64_t size;
    uint64_t base; /* What the archive's offsets count from. */
} CentralDirectory;

static uint64_t number(const char *at, size_t width)
{
    uint64_t value = 0;
    while (width-- > 0)
        value = value << 8 | (unsigned char)at[width];
    return value;
}

static bool is_signed(const char *at, const char *signature)
{
    return memcmp(at, signature, strlen(signature)) == 0;
}

/* ---- The directory ---- */

/* tail holds the file from tail_start on, and has an end record at end. */
static bool read_end(const char *tail, uint64_t tail_start, size_t end, CentralDirectory *directory)
{
    uint64_t size = number(tail + end + END_SIZE, 4);
    uint64_t offset = number(tail + end + END_OFFSET, 4);
    if (end >= END64_BYTES + LOCATOR_BYTES &&
        is_signed(tail + end - LOCATOR_BYTES, LOCATOR_SIGNATURE) &&
        is_signed(tail + end - LOCATOR_BYTES - END64_BYTES, END64_SIGNATURE)) {
        end -= LOCATOR_BYTES + END64_BYTES;
        size = number(tail + end + END64_SIZE, 8);
        offset = number(tail + end + END64_OFFSET, 8);
    }
    uint64_t limit = tail_start + end;
    *directory = (CentralDirectory){limit - size, size, limit - size - offset};
    return size <= MIN(limit, INT32_MAX) && offset <= limit - size;
}

/* A jar that is cut off may happen to end with the end record of a jar nested in it. jar_check
 * detects that: the file then starts with an entry, though the archive seems to begin later. */
static bool find_directory(const char *tail, size_t size, uint64_t tail_start,
                           CentralDirectory *directory)
{
    for (size_t after = size; after >= END_BYTES; after--) {
        size_t end = after - END_BYTES;
        if (is_signed(tail + end, END_SIGNATURE) &&
            number(tail + end + END_COMMENT_SIZE, 2) <= size - after &&
            read_end(tail, tail_start, end, directory) && (directory->size > 0 || end == 0))
            return true;
    }
    return false;
}

static size_t entry_length(const char *entry)
{
    return ENTRY_BYTES + number(entry + ENTRY_NAME_SIZE, 2) + number(entry + ENTRY_EXTRA_SIZE, 2) +
           number(entry + ENTRY_COMMENT_SIZE, 2);
}

static bool entries_fill(const char *entries, size_t size)
{
    size_t at = 0;
    while (at + ENTRY_BYTES <= size && is_signed(entries + at, ENTRY_SIGNATURE))
        at += entry_length(entries + at);
    return at == size;
}

/* ---- An entry ---- */

typedef struct {
    uint64_t size;
    uint64_t packed_size;
    uint64_t offset;
} Extent;

/* A field that is all ones is continued in the zip64 block of the extra data. */
static Extent read_extent(const char *entry)
{
    Extent extent = {number(entry + ENTRY_SIZE, 4), number(entry + ENTRY_PACKED_SIZE, 4),
                     number(entry + ENTRY_OFFSET, 4)};
    const char *extra = entry + ENTRY_BYTES + number(entry + ENTRY_NAME_SIZE, 2);
    size_t size = number(entry + ENTRY_EXTRA_SIZE, 2);
    size_t at = 0;
    while (at + 4 <= size && number(extra + at, 2) != EXTRA_ZIP64)
        at += 4 + number(extra + at + 2, 2);
    at += 4;
    uint64_t *fields[] = {&extent.size, &extent.packed_size, &extent.offset};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (*fields[i] == UINT32_MAX && at + 8 <= size) {
            *fields[i] = number(extra + at, 8);
            at += 8;
        }
    }
    return extent;
}

static bool inflates_to(const char *packed, Extent extent, uint64_t expected_crc)
{
    z_stream stream = {.next_in = (const Bytef *)packed,
                       .avail_in = (uInt)MIN(extent.packed_size, UINT32_MAX)};
    uLong crc = 0;
    int result = inflateInit2(&stream, -MAX_WBITS);
    while (result == Z_OK && stream.total_out <= extent.size) {
        Bytef part[16 << 10];
        stream.next_out = part;
        stream.avail_out = sizeof part;
        result = inflate(&stream, Z_NO_FLUSH);
        crc = crc32_z(crc, part, sizeof part - stream.avail_out);
    }
    inflateEnd(&stream);
    return result == Z_STREAM_END && crc == expected_crc;
}

/* The length of a local header, after which come the entry's data. */
static size_t local_length(const char *local)
{
    return LOCAL_BYTES + number(local + LOCAL_NAME_SIZE, 2) + number(local + LOCAL_EXTRA_SIZE, 2);
}

/* archive holds all that comes before the directory. */
static bool is_intact(const char *entry, const char *archive, size_t size)
{
    Extent extent = read_extent(entry);
    if (extent.offset > size || size - extent.offset < LOCAL_BYTES)
        return false;
    const char *local = archive + extent.offset;
    size_t start = extent.offset + local_length(local);
    if (!is_signed(local, LOCAL_SIGNATURE) || start > size || size - start < extent.packed_size)
        return false;
    uint64_t method = number(entry + ENTRY_METHOD, 2);
    uint64_t crc = number(entry + ENTRY_CRC, 4);
    if (method == METHOD_STORED)
        return crc32_z(0, (const Bytef *)archive + start, extent.packed_size) == crc;
    return method == METHOD_DEFLATED && inflates_to(archive + start, extent, crc);
}

bool jar_check(const char *data, size_t size, AtollError *error)
{
    size_t tail_start = size - MIN(size, MAX_TAIL_BYTES);
    CentralDirectory directory;
    if (!find_directory(data + tail_start, size - tail_start, tail_start, &directory) ||
        (directory.base > 0 && is_signed(data, LOCAL_SIGNATURE)))
        return error_set(error, "its end is missing");
    const char *entries = data + directory.start;
    if (!entries_fill(entries, directory.size))
        return error_set(error, "its directory is damaged");
    for (const char *entry = entries; entry < entries + directory.size;
         entry += entry_length(entry)) {
        if (!is_intact(entry, data + directory.base, directory.start - directory.base))
            return error_set(error, "its entry %.*s is damaged",
                             (int)number(entry + ENTRY_NAME_SIZE, 2), entry + ENTRY_BYTES);
    }
    return true;
}

/* ---- A file. The functions that give an int give 0 or an errno value. ---- */

/* Enough for some 300,000 entries. The server reads no more, since no budget counts this memory. */
enum { MAX_DIRECTORY_BYTES = 32 << 20 };

struct JarFile {
    int fd;
    int64_t *allowance;
    CentralDirectory directory;
    char *entries;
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

static int search_tail(int fd, size_t size, size_t length, CentralDirectory *directory)
{
    char tail[MAX_TAIL_BYTES];
    length = MIN(size, length);
    int cause = read_part(fd, tail, length, size - length);
    return cause || find_directory(tail, length, size - length, directory) ? cause : ENOEXEC;
}

static int read_directory(JarFile *jar, size_t size)
{
    CentralDirectory *directory = &jar->directory;
    int cause = search_tail(jar->fd, size, USUAL_TAIL_BYTES, directory);
    if (cause == ENOEXEC)
        cause = search_tail(jar->fd, size, MAX_TAIL_BYTES, directory);
    if (cause)
        return cause;
    if (!may_read(jar, directory->size))
        return EFBIG;
    jar->entries = malloc(directory->size + 1);
    if (!jar->entries)
        return ENOMEM;
    cause = read_part(jar->fd, jar->entries, directory->size, directory->start);
    return cause || entries_fill(jar->entries, directory->size) ? cause : ENOEXEC;
}

/* Call close_file whether or not this succeeds. */
static int open_file(JarFile *jar, const char *path, int64_t *allowance)
{
    *jar = (JarFile){.fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    jar->allowance = allowance;
    struct stat status;
    if (jar->fd < 0 || fstat(jar->fd, &status) != 0)
        return errno;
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
    int cause = open_file(&jar, path, &allowance);
    close_file(&jar);
    return cause == EFBIG ? 0 : cause;
}

JarFile *jar_open(const char *path, int64_t *allowance)
{
    JarFile *jar = malloc(sizeof *jar);
    if (jar && open_file(jar, path, allowance) == 0)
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

void jar_list(const JarFile *jar, void (*visit)(void *context, const char *name), void *context)
{
    const char *end = jar->entries + jar->directory.size;
    for (const char *entry = jar->entries; entry < end; entry += entry_length(entry)) {
        char name[PATH_MAX];
        int length = (int)number(entry + ENTRY_NAME_SIZE, 2);
        if (snprintf(name, sizeof name, "%.*s", length, entry + ENTRY_BYTES) < (int)sizeof name)
            visit(context, name);
    }
}

static const char *find_entry(const JarFile *jar, const char *name)
{
    size_t length = strlen(name);
    const char *end = jar->entries + jar->directory.size;
    for (const char *entry = jar->entries; entry < end; entry += entry_length(entry)) {
        if (number(entry + ENTRY_NAME_SIZE, 2) == length &&
            !strncasecmp(entry + ENTRY_BYTES, name, length))
            return entry;
    }
    return NULL;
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

char *jar_read_text(const JarFile *jar, const char *name, size_t max_bytes)
{
    const char *entry = find_entry(jar, name);
    if (!entry)
        return NULL;
    Extent extent = read_extent(entry);
    uint64_t start = jar->directory.base + extent.offset;
    char local[LOCAL_BYTES];
    if (read_part(jar->fd, local, sizeof local, start) != 0 || !is_signed(local, LOCAL_SIGNATURE))
        return NULL;
    start += local_length(local);
    size_t size = MIN(extent.size, max_bytes);
    /* Deflated data may be padded without end, but no real packer needs twice the text's size. */
    uint64_t packed_size = MIN(extent.packed_size, 2 * size + BUFSIZ);
    char *text = may_read(jar, MAX(size, packed_size)) ? calloc(1, size + 1) : NULL;
    if (text && (number(entry + ENTRY_METHOD, 2) == METHOD_STORED
                     ? read_part(jar->fd, text, size, start) == 0
                     : inflate_part(jar->fd, start, packed_size, text, size)))
        return text;
    free(text);
    return NULL;
}
