#include "jdk/io/jar_index.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

#include "base/hash.h"
#include "base/zip.h"
#include "jdk/io/system.h"

/* The directory follows the buckets. Each of those is 0, or one more than an entry's offset. */
typedef struct {
    uint64_t base;
    int fd;
    uint32_t mask;
    uint32_t buckets[];
} JarIndex;

/* Into scratch memory. NULL unless all of it is there. */
static char *read_at(Thread *t, int fd, uint64_t offset, uint64_t size)
{
    char *bytes = size <= INT32_MAX ? scratch_alloc(t, size) : NULL;
    return bytes && SYSTEM_CALL(t, pread(fd, bytes, size, (off_t)offset)) == (ssize_t)size &&
                   !exception_pending(t)
               ? bytes
               : NULL;
}

/* NULL unless they are whole. */
static const char *read_entries(Thread *t, int fd, ZipDirectory *directory)
{
    int64_t file_size = descriptor_size(t, fd);
    if (file_size <= 0)
        return NULL;
    size_t tail_size = (size_t)MIN(file_size, ZIP_MAX_TAIL_BYTES);
    uint64_t tail_start = (uint64_t)file_size - tail_size;
    const char *tail = read_at(t, fd, tail_start, tail_size);
    if (!tail || !zip_find_directory(tail, tail_size, tail_start, directory))
        return NULL;
    const char *entries = read_at(t, fd, directory->start, directory->size);
    return entries && zip_entries_fill(entries, directory->size) ? entries : NULL;
}

static char *entries_of(JarIndex *index)
{
    return (char *)(index->buckets + index->mask + 1);
}

static bool has_name(const char *entry, const char *name, size_t length)
{
    size_t own_length;
    const char *own = zip_entry_name(entry, &own_length);
    return own_length == length && memcmp(own, name, length) == 0;
}

/* The bucket of the entry with this name, or the empty one where it would go. */
static uint32_t *probe(JarIndex *index, const char *name, size_t length)
{
    for (uint32_t i = hash_bytes(HASH_START, name, length);; i++) {
        uint32_t *bucket = &index->buckets[i & index->mask];
        if (!*bucket || has_name(entries_of(index) + *bucket - 1, name, length))
            return bucket;
    }
}

static void enter_all(JarIndex *index, size_t size)
{
    const char *entries = entries_of(index);
    for (size_t at = 0; at < size; at += zip_entry_length(entries + at)) {
        size_t length;
        const char *name = zip_entry_name(entries + at, &length);
        *probe(index, name, length) = (uint32_t)at + 1;
    }
}

Object *jar_index_make(Thread *t, int fd)
{
    HANDLE_SCOPE(t);
    ZipDirectory directory = {0};
    const char *entries = read_entries(t, fd, &directory);
    size_t count = 2;
    while (entries && count <= directory.size / ZIP_ENTRY_BYTES)
        count *= 2;
    size_t size = sizeof(JarIndex) + count * sizeof(uint32_t) + directory.size;
    Object *array = entries ? heap_alloc_primitives(t, 'B', (int64_t)size) : NULL;
    if (!array) {
        close(fd);
        return NULL;
    }
    JarIndex *index = ARRAY_DATA(array, JarIndex);
    *index = (JarIndex){directory.base, fd, (uint32_t)count - 1};
    memcpy(entries_of(index), entries, directory.size);
    enter_all(index, directory.size);
    return array;
}

static const uint8_t *unpack(Thread *t, Bytes packed, uint32_t size)
{
    uint8_t *bytes = scratch_alloc(t, size);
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
    ZipContent content = zip_entry_content(entries_of(own) + bucket - 1);
    uint64_t offset = own->base + content.offset;
    int fd = own->fd;

    const char *local = read_at(t, fd, offset, ZIP_LOCAL_BYTES);
    size_t header = local ? zip_local_length(local) : 0;
    if (!header || content.size > INT32_MAX)
        return (Bytes){0};
    Bytes packed = {(const uint8_t *)read_at(t, fd, offset + header, content.packed_size),
                    (uint32_t)content.packed_size};
    uint32_t size = (uint32_t)content.size;
    return packed.data && content.method == ZIP_DEFLATED ? (Bytes){unpack(t, packed, size), size}
                                                         : packed;
}
