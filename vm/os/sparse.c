#include "os/sparse.h"

#include <stdint.h>
#include <sys/mman.h>

#include "os/allowance.h"
#include "os/pages.h"

#define PAGE_MASK ((uintptr_t)PAGE_BYTES - 1)

static void *map(void *place, size_t size, bool is_charged)
{
    void *start =
        mmap(place, size, is_charged ? PROT_READ : PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (place ? MAP_FIXED : 0), -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    madvise(start, size, MADV_NOHUGEPAGE);
    return start;
}

bool sparse_map(Sparse *range, size_t size)
{
    bool is_charged = allowance_charges_commit();
    *range = (Sparse){map(NULL, size, is_charged), size, is_charged};
    return range->start != NULL;
}

void sparse_unmap(Sparse *range)
{
    if (range->start)
        munmap(range->start, range->size);
    range->start = NULL;
}

bool sparse_commit(const Sparse *range, const void *part, size_t size)
{
    uintptr_t first = (uintptr_t)part & ~PAGE_MASK;
    return !range->is_charged || !size ||
           mprotect((void *)first, (uintptr_t)part + size - first, PROT_READ | PROT_WRITE) == 0;
}

bool sparse_has_room(const Sparse *range, size_t size)
{
    if (!range->is_charged)
        return true;
    char *trial = map(NULL, size, false);
    return trial && munmap(trial, size) == 0;
}

/* Taking away the right to write would not end the charge for pages that have been used. */
void sparse_decommit(const Sparse *range, void *part, size_t size)
{
    uintptr_t first = ((uintptr_t)part + PAGE_MASK) & ~PAGE_MASK;
    uintptr_t end = ((uintptr_t)part + size) & ~PAGE_MASK;
    if (range->is_charged && first < end)
        map((void *)first, end - first, true);
}

/* A new mapping frees the page tables too, as MADV_DONTNEED does only from Linux 6.14 on. */
void sparse_clear(const Sparse *range, void *part, size_t size)
{
    uintptr_t first = ((uintptr_t)part + PAGE_MASK) & ~PAGE_MASK;
    uintptr_t end = ((uintptr_t)part + size) & ~PAGE_MASK;
    if (first >= end)
        return;
    madvise((void *)first, end - first, MADV_DONTNEED);
    if (!range->is_charged)
        map((void *)first, end - first, false);
}

void sparse_advise_globals(void)
{
    extern char edata[], end[]; /* See end(3). */
    uintptr_t first = ((uintptr_t)edata + PAGE_MASK) & ~PAGE_MASK;
    madvise((void *)first, (uintptr_t)end - first, MADV_NOHUGEPAGE);
}
