#include "os/twin.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "os/allowance.h"
#include "os/lock.h"

/* Each step of growth takes two mappings, so steps get larger as the twin grows. */
#define LEAST_STEP ((size_t)8 << 20)
enum { SIZE_PER_STEP = 2 };

bool twin_open(Twin *twin, size_t wanted, int protection)
{
    size_t capacity = allowance_reservation(wanted);
    char *both = mmap(NULL, 2 * capacity, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (both == MAP_FAILED)
        return false;
    *twin = (Twin){both, both + capacity, capacity, protection, 0, PTHREAD_MUTEX_INITIALIZER};
    return twin_reach(twin, 1);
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
    void *pages =
        mmap(NULL, step, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return false;
    madvise(pages, step, MADV_NOHUGEPAGE);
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
