#include "os/space.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Address space only. Every class of a JDK 17 image, with all its code, takes far less. */
#define METHOD_AREA_BYTES ((size_t)2 << 30)

typedef struct Block Block;
struct Block {
    Block *next;
    uint64_t data[];
};

struct Space {
    _Atomic(Block *) blocks;
    _Atomic size_t used;
};

static Space method_area;
static const char *read_view;
static char *write_view;

bool space_map_method_area(void)
{
    int fd = memfd_create("atoll-method-area", MFD_CLOEXEC);
    if (fd < 0)
        return false;
    void *readable = MAP_FAILED;
    void *writable = MAP_FAILED;
    if (ftruncate(fd, METHOD_AREA_BYTES) == 0)
        readable = mmap(NULL, METHOD_AREA_BYTES, PROT_READ, MAP_SHARED, fd, 0);
    if (readable != MAP_FAILED)
        writable = mmap(NULL, METHOD_AREA_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (writable == MAP_FAILED)
        return false;
    read_view = readable;
    write_view = writable;
    return true;
}

Space *space_method_area(void)
{
    return &method_area;
}

size_t space_method_area_capacity(void)
{
    return METHOD_AREA_BYTES;
}

Space *space_new_private(void)
{
    return calloc(1, sizeof(Space));
}

void space_free(Space *space)
{
    if (!space)
        return;
    for (Block *block = space->blocks, *next = NULL; block; block = next) {
        next = block->next;
        free(block);
    }
    free(space);
}

const void *space_alloc(Space *space, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (space == &method_area) {
        size_t start = space->used;
        do {
            if (size > METHOD_AREA_BYTES - start)
                return NULL;
        } while (!atomic_compare_exchange_weak(&space->used, &start, start + size));
        return read_view + start;
    }

    Block *block = calloc(1, sizeof *block + size);
    if (!block)
        return NULL;
    space->used += sizeof *block + size;
    block->next = atomic_exchange(&space->blocks, block);
    return block->data;
}

const void *space_copy(Space *space, const void *data, size_t size)
{
    const void *copy = space_alloc(space, size);
    if (copy && size)
        memcpy(space_writable(copy), data, size);
    return copy;
}

size_t space_used(const Space *space)
{
    return space->used;
}

void *space_writable(const void *address)
{
    size_t offset = (uintptr_t)address - (uintptr_t)read_view;
    return read_view && offset < METHOD_AREA_BYTES ? write_view + offset : (void *)address;
}
