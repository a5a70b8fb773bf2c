/* The format is that of PKWARE's APPNOTE.TXT, section 4.3. */
#include "jdk/io/jar_index.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

#include "base/hash.h"
#include "jdk/io/system.h"

/* The sizes of records, and the offsets of their fields. */
enum {
    END_BYTES = 22,
    END_DIRECTORY_SIZE = 12,
    END_DIRECTORY_OFFSET = 16,
    LOCATOR_BYTES = 20,
    END64_BYTES = 56,
    END64_DIRECTORY_SIZE = 40,
    END64_DIRECTORY_OFFSET = 48,
    ENTRY_BYTES = 46,
    ENTRY_METHOD = 10,
    ENTRY_PACKED_SIZE = 20,
    ENTRY_SIZE = 24,
    ENTRY_LENGTHS = 28, /* Of the name, the extra field and the comment. */
    ENTRY_OFFSET = 42,
    LOCAL_BYTES = 30,
    LOCAL_LENGTHS = 26,
    TAIL_BYTES = END64_BYTES + LOCATOR_BYTES + END_BYTES + UINT16_MAX,
};

/* The directory follows the buckets. Each of those is 0, or one more than an entry's offset. */
typedef struct {
    int64_t origin; /* Where the archive starts, since a script may come before it. */
    int fd;
    uint32_t mask;
    uint32_t buckets[];
} JarIndex;

static uint64_t little(const uint8_t *at, unsigned size)
{
    uint64_t value = 0;
    while (size--)
        value = value << 8 | at[size];
    return value;
}

/* Into scratch memory. NULL unless all of it is there. */
static uint8_t *read_at(Thread *t, int fd, int64_t offset, size_t size)
{
    uint8_t *bytes = offset >= 0 && size <= INT32_MAX ? scratch_alloc(t, size) : NULL;
    return bytes && SYSTEM_CALL(t, pread(fd, bytes, size, offset)) == (ssize_t)size &&
                   !exception_pending(t)
               ? bytes
               : NULL;
}

static Bytes read_directory(Thread *t, int fd, int64_t *origin)
{
    int64_t file_size = descriptor_size(t, fd);
    int64_t tail_size = MIN(file_size, TAIL_BYTES);
    const uint8_t *tail = read_at(t, fd, file_size - tail_size, (size_t)tail_size);
    int64_t end = tail ? tail_size - END_BYTES : -1;
    while (end >= 0 && memcmp(tail + end, "PK\5\6", 4) != 0)
        end--;
    if (end < 0)
        return (Bytes){0};
    uint64_t size = little(tail + end + END_DIRECTORY_SIZE, 4);
    uint64_t offset = little(tail + end + END_DIRECTORY_OFFSET, 4);
    int64_t end64 = end - LOCATOR_BYTES - END64_BYTES;
    if (end64 >= 0 && memcmp(tail + end64, "PK\6\6", 4) == 0) {
        end = end64;
        size = little(tail + end + END64_DIRECTORY_SIZE, 8);
        offset = little(tail + end + END64_DIRECTORY_OFFSET, 8);
    }
    int64_t start = file_size - tail_size + end - (int64_t)size;
    *origin = start - (int64_t)offset;
    return (Bytes){read_at(t, fd, start, size), (uint32_t)size};
}

static uint8_t *directory_of(const JarIndex *index)
{
    return (uint8_t *)(index->buckets + index->mask + 1);
}

/* The bucket of the entry with this name, or the empty one where it would go. */
static uint32_t *probe(JarIndex *index, const char *name, size_t length)
{
    for (uint32_t i = hash_bytes(HASH_START, name, length);; i++) {
        uint32_t *bucket = &index->buckets[i & index->mask];
        const uint8_t *entry = directory_of(index) + *bucket - 1;
        if (!*bucket || (little(entry + ENTRY_LENGTHS, 2) == length &&
                         memcmp(entry + ENTRY_BYTES, name, length) == 0))
            return bucket;
    }
}

static void enter_all(JarIndex *index, size_t size)
{
    const uint8_t *directory = directory_of(index);
    for (size_t at = 0; at + ENTRY_BYTES <= size && memcmp(directory + at, "PK\1\2", 4) == 0;) {
        const uint8_t *lengths = directory + at + ENTRY_LENGTHS;
        size_t length = little(lengths, 2);
        if (at + ENTRY_BYTES + length <= size)
            *probe(index, (const char *)directory + at + ENTRY_BYTES, length) = (uint32_t)at + 1;
        at += ENTRY_BYTES + length + little(lengths + 2, 2) + little(lengths + 4, 2);
    }
}

Object *jar_index_make(Thread *t, int fd)
{
    HANDLE_SCOPE(t);
    int64_t origin = 0;
    Bytes directory = read_directory(t, fd, &origin);
    size_t count = 2;
    while (directory.data && count <= directory.length / ENTRY_BYTES)
        count *= 2;
    size_t size = sizeof(JarIndex) + count * sizeof(uint32_t) + directory.length;
    Object *array = directory.data ? heap_alloc_primitives(t, 'B', (int64_t)size) : NULL;
    if (!array) {
        close(fd);
        return NULL;
    }
    JarIndex *index = ARRAY_DATA(array, JarIndex);
    *index = (JarIndex){origin, fd, (uint32_t)count - 1};
    memcpy(directory_of(index), directory.data, directory.length);
    enter_all(index, directory.length);
    return array;
}

static const uint8_t *unpack(Thread *t, Bytes packed, uint32_t size)
{
    uint8_t *bytes = size <= INT32_MAX ? scratch_alloc(t, size) : NULL;
    z_stream stream = {(Bytef *)packed.data, packed.length, .next_out = bytes, .avail_out = size};
    if (!bytes || inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        return NULL;
    bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && !stream.avail_out;
    inflateEnd(&stream);
    return is_whole ? bytes : NULL;
}

Bytes jar_index_read(Thread *t, Handle index, const char *name)
{
    JarIndex *own = ARRAY_DATA(handle_get(index), JarIndex);
    uint32_t bucket = *probe(own, name, strlen(name));
    if (!bucket)
        return (Bytes){0};
    const uint8_t *entry = directory_of(own) + bucket - 1;
    bool is_deflated = little(entry + ENTRY_METHOD, 2) == Z_DEFLATED;
    uint32_t size = (uint32_t)little(entry + ENTRY_SIZE, 4);
    Bytes packed = {.length = (uint32_t)little(entry + ENTRY_PACKED_SIZE, 4)};
    int64_t offset = own->origin + (int64_t)little(entry + ENTRY_OFFSET, 4);
    int fd = own->fd;

    const uint8_t *local = read_at(t, fd, offset, LOCAL_BYTES);
    if (!local)
        return (Bytes){0};
    offset += LOCAL_BYTES +
              (int64_t)(little(local + LOCAL_LENGTHS, 2) + little(local + LOCAL_LENGTHS + 2, 2));
    packed.data = read_at(t, fd, offset, packed.length);
    return packed.data && is_deflated ? (Bytes){unpack(t, packed, size), size} : packed;
}
