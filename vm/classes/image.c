/* The jimage format: a header, a perfect hash table in two arrays, the attributes of each
 * resource, their strings, and then the resources themselves. */
#include "classes/image.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "classes/packing.h"
#include "classfile/names.h"
#include "runtime/refusal.h"

#define IMAGE_MAGIC UINT32_C(0xcafedada)
#define HASH_PRIME UINT32_C(0x01000193)

enum { IMAGE_VERSION = 1 << 16 };

typedef struct {
    uint32_t magic;
    uint32_t version;
    uint32_t flags;
    uint32_t resource_count;
    uint32_t table_length;
    uint32_t locations_size;
    uint32_t strings_size;
} Header;

enum {
    AT_END,
    AT_MODULE,
    AT_PARENT,
    AT_BASE,
    AT_EXTENSION,
    AT_OFFSET,
    AT_PACKED,
    AT_SIZE,
    AT_COUNT
};

static struct {
    const char *dir;
    struct stat status;
    Bytes bytes;
    uint32_t table_length;
    const int32_t *redirects;
    const uint32_t *offsets;
    const uint8_t *locations;
    const char *strings;
    const uint8_t *resources;
    /* By index: a compressed resource's unpacked bytes, once it has been asked for. */
    uint8_t *_Atomic *unpacked;
} image;

bool image_open(const char *jdk_dir, AtollError *error)
{
    image.dir = jdk_dir;
    char path[PATH_MAX + sizeof "/lib/modules"];
    snprintf(path, sizeof path, "%s/lib/modules", image.dir);
    struct stat status = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return REFUSE(error, "%.300s is not a JDK: cannot open its lib/modules: %m", image.dir);
    void *data =
        fstat(fd, &status) == 0 && status.st_size >= (off_t)sizeof(Header)
            ? mmap((void *)IMAGE_PLACE, (size_t)status.st_size, PROT_READ, MAP_SHARED, fd, 0)
            : MAP_FAILED;
    close(fd);

    const Header *header = data;
    if (data == MAP_FAILED || header->magic != IMAGE_MAGIC || header->version != IMAGE_VERSION ||
        !header->table_length ||
        sizeof *header + 8 * (uint64_t)header->table_length + header->locations_size +
                header->strings_size >
            (uint64_t)status.st_size)
        return REFUSE(error, "the JDK's class library %.300s is not a module image", path);
    image.bytes = (Bytes){data, (uint32_t)status.st_size};
    image.status = status;
    image.table_length = header->table_length;
    image.redirects = (const int32_t *)(header + 1);
    image.offsets = (const uint32_t *)(image.redirects + header->table_length);
    image.locations = (const uint8_t *)(image.offsets + header->table_length);
    image.strings = (const char *)image.locations + header->locations_size;
    image.resources = (const uint8_t *)image.strings + header->strings_size;
    if (!(image.unpacked = calloc(image.table_length, sizeof *image.unpacked)))
        return REFUSE(error, "out of memory");
    if (!image_find_class(JDK_BASE_MODULE, JDK_OBJECT).bytes.data)
        return REFUSE(error, "the JDK's class library %.300s is damaged or cut short", path);
    return true;
}

const char *image_jdk_dir(void)
{
    return image.dir;
}

Bytes image_bytes(void)
{
    return image.bytes;
}

const struct stat *image_status(void)
{
    return &image.status;
}

void image_give_back_pages(void)
{
    madvise((void *)image.bytes.data, image.bytes.length, MADV_DONTNEED);
}

uint32_t image_resource_count(void)
{
    return image.table_length;
}

static uint32_t bucket_of(uint32_t seed, const char *module, const char *name)
{
    const char *parts[] = {"/", module, "/", name, ".class"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        for (const char *p = parts[i]; *p; p++)
            seed = seed * HASH_PRIME ^ (uint8_t)*p;
    return (seed & INT32_MAX) % image.table_length;
}

static void read_attributes(uint32_t index, uint64_t *attributes)
{
    for (const uint8_t *p = image.locations + image.offsets[index]; *p >> 3 != AT_END;) {
        uint64_t *value = &attributes[(*p >> 3) % AT_COUNT];
        for (int length = (*p++ & 7) + 1; length; length--)
            *value = *value << 8 | *p++;
    }
}

static bool names_class(const uint64_t *attributes, const char *module, const char *name)
{
    const char *parent = image.strings + attributes[AT_PARENT];
    size_t length = strlen(parent);
    return strcmp(image.strings + attributes[AT_MODULE], module) == 0 &&
           strncmp(name, parent, length) == 0 && name[length] == '/' &&
           strcmp(name + length + 1, image.strings + attributes[AT_BASE]) == 0 &&
           strcmp(image.strings + attributes[AT_EXTENSION], "class") == 0;
}

/* The result is never freed, since a ClassFile points into the bytes that it was parsed from. If
 * threads race, all use the first result. */
static const uint8_t *unpack(uint32_t index, Bytes packed, uint32_t size)
{
    uint8_t *kept = image.unpacked[index];
    if (kept)
        return kept;
    const uint8_t *strings = (const uint8_t *)image.strings;
    uint8_t *own =
        packing_undo(packed, (Bytes){strings, (uint32_t)(image.resources - strings)}, size);
    if (atomic_compare_exchange_strong(&image.unpacked[index], &kept, own))
        return own;
    free(own);
    return kept;
}

static ImageResource resource_of(uint32_t index, const uint64_t *attributes)
{
    const uint8_t *data = image.resources + attributes[AT_OFFSET];
    uint32_t size = (uint32_t)attributes[AT_SIZE];
    uint32_t packed_size = (uint32_t)attributes[AT_PACKED];
    if (data + (packed_size ? packed_size : size) > image.bytes.data + image.bytes.length)
        return (ImageResource){0};
    if (packed_size)
        data = unpack(index, (Bytes){data, packed_size}, size);
    return data ? (ImageResource){index, image.strings + attributes[AT_MODULE], {data, size}}
                : (ImageResource){0};
}

ImageResource image_resource(uint32_t index)
{
    uint64_t attributes[AT_COUNT] = {0};
    read_attributes(index, attributes);
    return resource_of(index, attributes);
}

ImageResource image_find_class(const char *module, const char *name)
{
    int32_t redirect = image.redirects[bucket_of(HASH_PRIME, module, name)];
    if (!redirect)
        return (ImageResource){0};
    uint32_t index =
        redirect < 0 ? (uint32_t)~redirect : bucket_of((uint32_t)redirect, module, name);
    uint64_t attributes[AT_COUNT] = {0};
    read_attributes(index, attributes);

    return names_class(attributes, module, name) ? resource_of(index, attributes)
                                                 : (ImageResource){0};
}
