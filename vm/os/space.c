#include "os/space.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "os/twin.h"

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
static Twin views;

bool space_map_method_area(void)
{
    return twin_open(&views, METHOD_AREA_BYTES, PROT_READ);
}

Space *space_method_area(void)
{
    return &method_area;
}

size_t space_method_area_capacity(void)
{
    return views.capacity;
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
            if (size > views.capacity || !twin_reach(&views, start + size))
                return NULL;
        } while (!atomic_compare_exchange_weak(&space->used, &start, start + size));
        return views.view + start;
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

const void *space_alloc_cold(Space *space, size_t size)
{
    return space_alloc(space, size);
}

const void *space_copy_cold(Space *space, const void *data, size_t size)
{
    return space_copy(space, data, size);
}

size_t space_used(const Space *space)
{
    return space->used;
}

void *space_writable(const void *address)
{
    size_t offset = (uintptr_t)address - (uintptr_t)views.view;
    return offset < views.capacity ? views.writable + offset : (void *)address;
}
