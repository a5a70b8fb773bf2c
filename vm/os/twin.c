#include "os/twin.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "os/allowance.h"
#include "os/lock.h"
#include "os/pages.h"

/* Each step of growth takes two mappings, so steps get larger as the twin grows. */
#define LEAST_STEP ((size_t)8 << 20)
enum { SIZE_PER_STEP = 2 };

static char *reserve(const void *place, size_t size)
{
    return mmap((void *)place, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

bool twin_open(Twin *twin, size_t wanted, int protection, const void *place)
{
    size_t capacity = allowance_reservation(wanted);
    *twin = (Twin){.view = reserve(place, capacity),
                   .writable = reserve(NULL, capacity),
                   .capacity = capacity,
                   .protection = protection,
                   .lock = PTHREAD_MUTEX_INITIALIZER};
    return twin->view != MAP_FAILED && twin->writable != MAP_FAILED;
}

static void *map_shared(size_t size, int protection)
{
    void *pages = mmap(NULL, size, protection, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages != MAP_FAILED)
        madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}

/* With an old size of zero, mremap maps the same pages again. */
static bool map_again(void *pages, size_t size, const char *place)
{
    return mremap(pages, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, place) != MAP_FAILED;
}

/* The pages are first mapped elsewhere, as a refusal in place would leave a hole in the views. */
static bool grow(Twin *twin)
{
    size_t step = roundup(twin->size / SIZE_PER_STEP + 1, LEAST_STEP);
    step = MIN(step, twin->capacity - twin->size);
    void *pages = map_shared(step, PROT_READ | PROT_WRITE);
    if (pages == MAP_FAILED)
        return false;
    bool has_grown = map_again(pages, step, twin->writable + twin->size) &&
                     mprotect(pages, step, twin->protection) == 0 &&
                     map_again(pages, step, twin->view + twin->size);
    munmap(pages, step);
    if (has_grown)
        twin->size += step;
    return has_grown;
}

bool twin_reach(Twin *twin, size_t size)
{
    if (size > twin->capacity) {
        errno = ENOMEM;
        return false;
    }
    if (size > twin->size) {
        lock_acquire(&twin->lock);
        while (size > twin->size && grow(twin))
            continue;
        lock_release(&twin->lock);
    }
    return size <= twin->size;
}

/* The writable view starts out read-only, so that a write to a page that is not yet a copy faults
 * and is not lost. */
bool twin_borrow(Twin *twin, FilePages pages)
{
    if (pages.size > twin->capacity) {
        errno = ENOMEM;
        return false;
    }
    twin->is_copied = calloc(pages.size / PAGE_BYTES, sizeof *twin->is_copied);
    twin->copies = map_shared(pages.size, twin->protection);
    twin->size = twin->borrowed = pages.size;
    return twin->is_copied && twin->copies != MAP_FAILED &&
           map_again(twin->copies, pages.size, twin->writable) &&
           mmap((void *)twin->view, pages.size, twin->protection, MAP_PRIVATE | MAP_FIXED, pages.fd,
                (off_t)pages.offset) != MAP_FAILED;
}

/* Readers see the same bytes before and after, and the kernel swaps the pages in one step. */
static bool copy_page(Twin *twin, size_t offset)
{
    if (mprotect(twin->writable + offset, PAGE_BYTES, PROT_READ | PROT_WRITE) != 0)
        return false;
    memcpy(twin->writable + offset, twin->view + offset, PAGE_BYTES);
    return map_again(twin->copies + offset, PAGE_BYTES, twin->view + offset);
}

/* Copying splits mappings, of which the process may have no more. Then the view gives up its
 * protection, which splits none, and the kernel copies what is written. */
static void own_page(Twin *twin, size_t page)
{
    int error = errno;
    lock_acquire(&twin->lock);
    if (!twin->is_copied[page]) {
        if (!twin->is_unlocked && !copy_page(twin, page * PAGE_BYTES)) {
            mprotect((void *)twin->view, twin->borrowed, twin->protection | PROT_WRITE);
            twin->is_unlocked = true;
        }
        twin->copied += PAGE_BYTES;
        twin->is_copied[page] = true;
    }
    lock_release(&twin->lock);
    errno = error;
}

void *twin_own(Twin *twin, size_t offset, size_t size)
{
    for (size_t page = offset / PAGE_BYTES; page * PAGE_BYTES < offset + size; page++)
        if (!twin->is_copied[page])
            own_page(twin, page);
    return (twin->is_unlocked ? (char *)twin->view : twin->writable) + offset;
}
