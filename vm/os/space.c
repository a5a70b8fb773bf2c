#include "os/space.h"

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "os/shelf.h"
#include "os/twin.h"

/* Address space only. Every class of a JDK 17 image, with all its code, takes far less. */
#define METHOD_AREA_BYTES ((size_t)2 << 30)

/* Allocations that lie side by side. A warm stretch starts with this record, and a cold stretch's
 * record is among the space's warm allocations. */
typedef struct Stretch Stretch;
struct Stretch {
    Stretch *next;
    void *start;
    size_t size;
};

struct Space {
    Shelf *shelf;
    Stretch *_Atomic stretches[SIDE_COUNT]; /* The newest first. */
    _Atomic size_t used;
};

/* The method area starts with the Space that stands for it, which stays empty. */
static Twin views;
static _Atomic size_t method_area_used;

static size_t offset_of(const void *address)
{
    return (uintptr_t)address - (uintptr_t)views.view;
}

static bool is_in_method_area(const void *address)
{
    return offset_of(address) < views.capacity;
}

static const void *allocate_in_method_area(size_t size)
{
    size_t start = method_area_used;
    do {
        if (size > views.capacity || !twin_reach(&views, start + size))
            return NULL;
    } while (!atomic_compare_exchange_weak(&method_area_used, &start, start + size));
    return views.view + start;
}

bool space_reserve_method_area(void)
{
    return twin_open(&views, METHOD_AREA_BYTES, PROT_READ, METHOD_AREA_PLACE);
}

bool space_start_method_area(void)
{
    return space_new_lasting() != NULL;
}

bool space_borrow_method_area(FilePages saved)
{
    method_area_used = saved.size;
    return twin_borrow(&views, saved);
}

Space *space_method_area(void)
{
    return (Space *)views.view;
}

size_t space_method_area_capacity(void)
{
    return views.capacity;
}

MemorySpan space_method_area_extent(void)
{
    return (MemorySpan){views.view, method_area_used};
}

size_t space_method_area_borrowed(void)
{
    return views.borrowed - views.copied;
}

Space *space_new_lasting(void)
{
    return (Space *)allocate_in_method_area(sizeof(Space));
}

Space *space_new_private(void)
{
    return space_new_on(NULL);
}

Space *space_new_on(Shelf *shelf)
{
    Space *space = shelf_alloc(shelf, SIDE_WARM, sizeof *space);
    if (space)
        space->shelf = shelf_retain(shelf);
    return space;
}

static void free_stretches(const Space *space, Side side)
{
    for (Stretch *stretch = space->stretches[side], *next = NULL; stretch; stretch = next) {
        next = stretch->next;
        shelf_free(space->shelf, stretch->start, stretch->size);
    }
}

void space_free(Space *space)
{
    if (!space || is_in_method_area(space))
        return;
    Shelf *shelf = space->shelf;
    free_stretches(space, SIDE_COLD);
    free_stretches(space, SIDE_WARM);
    shelf_free(shelf, space, sizeof *space);
    shelf_release(shelf);
}

Shelf *space_shelf(const Space *space)
{
    return space->shelf;
}

static void add_stretch(Space *space, Side side, Stretch *stretch, void *start, size_t size)
{
    *stretch = (Stretch){space->stretches[side], start, size};
    while (!atomic_compare_exchange_weak(&space->stretches[side], &stretch->next, stretch))
        continue;
    space->used += size;
}

static void *extend_stretch(Space *space, Side side, size_t size)
{
    Stretch *stretch = space->stretches[side];
    void *added = stretch ? shelf_extend(space->shelf, stretch->start, &stretch->size, size) : NULL;
    if (added)
        space->used += size;
    return added;
}

const void *space_alloc(Space *space, size_t size)
{
    size = roundup(size, sizeof(uint64_t));
    if (is_in_method_area(space)) {
        if (space != space_method_area())
            WRITABLE(space)->used += size;
        return allocate_in_method_area(size);
    }
    void *added = extend_stretch(space, SIDE_WARM, size);
    Stretch *stretch = added ? NULL : shelf_alloc(space->shelf, SIDE_WARM, sizeof *stretch + size);
    if (!stretch)
        return added;
    add_stretch(space, SIDE_WARM, stretch, stretch, sizeof *stretch + size);
    return stretch + 1;
}

const void *space_alloc_cold(Space *space, size_t size)
{
    if (!space->shelf || !size)
        return space_alloc(space, size);
    size = roundup(size, sizeof(uint64_t));
    void *added = extend_stretch(space, SIDE_COLD, size);
    Stretch *stretch = added ? NULL : (Stretch *)space_alloc(space, sizeof *stretch);
    if (stretch && (added = shelf_alloc(space->shelf, SIDE_COLD, size)))
        add_stretch(space, SIDE_COLD, stretch, added, size);
    return added;
}

static const void *fill(const void *copy, const void *data, size_t size)
{
    if (copy && size)
        memcpy(space_writable(copy), data, size);
    return copy;
}

const void *space_copy(Space *space, const void *data, size_t size)
{
    return fill(space_alloc(space, size), data, size);
}

const void *space_copy_cold(Space *space, const void *data, size_t size)
{
    return fill(space_alloc_cold(space, size), data, size);
}

size_t space_used(const Space *space)
{
    return space == space_method_area() ? method_area_used : space->used;
}

void *space_writable(const void *address)
{
    return is_in_method_area(address) ? views.writable + offset_of(address) : (void *)address;
}

void *space_writable_part(const void *address, size_t size)
{
    return offset_of(address) < views.borrowed ? twin_own(&views, offset_of(address), size)
                                               : space_writable(address);
}
