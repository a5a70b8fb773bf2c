#include "os/stack_pool.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/queue.h>

#include "os/allowance.h"
#include "os/lock.h"
#include "os/pages.h"

enum {
    GUARD_BYTES = 64 * 1024,
    MOST_PLACES = 32,
    MOST_SLAB_BYTES = 1 << 30,
};

struct StackSlab {
    LIST_ENTRY(StackSlab) link; /* While it has a free place. */
    StackShape shape;
    char *mapping;
    char *first;
    uint64_t free_places; /* A bit for each. */
    bool was_shared;      /* It has had two stacks at once, and so more page tables. */
};

static struct {
    pthread_mutex_t lock;
    LIST_HEAD(, StackSlab) with_room;
    StackSlab *spare;    /* The one that is empty, if any. */
    bool is_spare_dirty; /* Its first place has yet to be wiped. */
    _Atomic int64_t mappings;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static char *map(size_t size)
{
    char *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    madvise(mapping, size, MADV_NOHUGEPAGE); /* MAP_STACK implies this only from Linux 6.7 on. */
    pool.mappings++;
    return mapping;
}

/* The kernel may have merged it with its neighbours, and refuses to split them if the process has
 * no mapping to spare. Only the addresses are then lost. */
static void unmap(char *mapping, size_t size)
{
    if (munmap(mapping, size) != 0)
        pages_discard(mapping, mapping + size);
    pool.mappings--;
}

/* ---- Stacks that are mapped alone ---- */

static size_t guard_bytes(StackShape shape)
{
    return shape.is_guarded ? GUARD_BYTES : 0;
}

static void unmap_alone(const StackRange *range)
{
    size_t guard = guard_bytes(range->shape);
    unmap(range->start - guard, guard + range->shape.size);
    pool.mappings -= guard != 0;
}

static int map_alone(StackRange *range)
{
    size_t guard = guard_bytes(range->shape);
    char *mapping = map(guard + range->shape.size);
    if (!mapping)
        return errno;
    range->start = mapping + guard;
    pool.mappings += guard != 0;
    if (!guard || mprotect(mapping, guard, PROT_NONE) == 0)
        return 0;
    int error = errno;
    stack_pool_give_back(range);
    return error;
}

/* ---- Slabs ---- */

static size_t stride(StackShape shape)
{
    return roundup(shape.size, PAGE_TABLE_SPAN);
}

static size_t place_count(StackShape shape)
{
    return MIN(MOST_PLACES, MOST_SLAB_BYTES / stride(shape));
}

static uint64_t all_places(StackShape shape)
{
    return (UINT64_C(1) << place_count(shape)) - 1;
}

static size_t slab_bytes(StackShape shape)
{
    return place_count(shape) * stride(shape) + PAGE_TABLE_SPAN;
}

static bool belongs_in_slab(StackShape shape)
{
    return !shape.is_guarded && place_count(shape) > 1 && !allowance_charges_commit() &&
           !allowance_limits_addresses();
}

/* These three need the lock. */

static void wipe_spare(void)
{
    if (pool.is_spare_dirty)
        pages_discard(pool.spare->first, pool.spare->first + pool.spare->shape.size);
    pool.is_spare_dirty = false;
}

static StackSlab *add_slab(StackShape shape)
{
    StackSlab *slab = malloc(sizeof *slab);
    char *mapping = slab ? map(slab_bytes(shape)) : NULL;
    if (!mapping) {
        free(slab);
        return NULL;
    }
    uintptr_t busy = roundup((uintptr_t)mapping + shape.busy_offset, PAGE_TABLE_SPAN);
    *slab = (StackSlab){.shape = shape,
                        .mapping = mapping,
                        .first = (char *)busy - shape.busy_offset,
                        .free_places = all_places(shape)};
    LIST_INSERT_HEAD(&pool.with_room, slab, link);
    return slab;
}

static StackSlab *slab_with_room(StackShape shape)
{
    for (StackSlab *slab = LIST_FIRST(&pool.with_room); slab; slab = LIST_NEXT(slab, link))
        if (slab->shape.size == shape.size && slab->shape.busy_offset == shape.busy_offset)
            return slab;
    return add_slab(shape);
}

static int take_place(StackRange *range)
{
    lock_acquire(&pool.lock);
    StackSlab *slab = range->slab = slab_with_room(range->shape);
    if (slab) {
        if (slab == pool.spare) {
            wipe_spare();
            pool.spare = NULL;
        }
        slab->was_shared |= slab->free_places != all_places(slab->shape);
        range->start = slab->first + __builtin_ctzll(slab->free_places) * stride(slab->shape);
        slab->free_places &= slab->free_places - 1;
        if (!slab->free_places)
            LIST_REMOVE(slab, link);
    }
    lock_release(&pool.lock);
    return slab ? 0 : ENOMEM;
}

static void drop_slab(StackSlab *slab)
{
    if (slab)
        unmap(slab->mapping, slab_bytes(slab->shape));
    free(slab);
}

/* If the slab has only ever had one stack at a time, makes it the spare in place of any other. */
static bool keep_as_spare(StackSlab *slab)
{
    lock_acquire(&pool.lock);
    bool is_kept = !slab->was_shared;
    StackSlab *older = is_kept ? pool.spare : NULL;
    if (older)
        LIST_REMOVE(older, link);
    if (is_kept) {
        slab->free_places = all_places(slab->shape);
        pool.spare = slab;
        pool.is_spare_dirty = true;
    }
    lock_release(&pool.lock);
    drop_slab(older);
    return is_kept;
}

static void give_back_place(const StackRange *range)
{
    StackSlab *slab = range->slab;
    if (keep_as_spare(slab))
        return;
    pages_discard(range->start, range->start + range->shape.size);
    lock_acquire(&pool.lock);
    if (!slab->free_places)
        LIST_INSERT_HEAD(&pool.with_room, slab, link);
    slab->free_places |= UINT64_C(1) << (size_t)(range->start - slab->first) / stride(slab->shape);
    bool is_empty = slab->free_places == all_places(slab->shape);
    if (is_empty)
        LIST_REMOVE(slab, link);
    lock_release(&pool.lock);
    if (is_empty)
        drop_slab(slab);
}

void stack_pool_tidy(void)
{
    lock_acquire(&pool.lock);
    wipe_spare();
    lock_release(&pool.lock);
}

int stack_pool_take(StackRange *range, StackShape shape)
{
    *range = (StackRange){.shape = shape};
    return belongs_in_slab(shape) ? take_place(range) : map_alone(range);
}

void stack_pool_give_back(StackRange *range)
{
    if (range->slab)
        give_back_place(range);
    else if (range->start)
        unmap_alone(range);
    *range = (StackRange){0};
}

int64_t stack_pool_mappings(void)
{
    return pool.mappings;
}
