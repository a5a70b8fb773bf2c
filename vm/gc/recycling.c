#include "gc/recycling.h"

#include <sys/mman.h>
#include <sys/param.h>

#include "os/allowance.h"
#include "os/lock.h"
#include "runtime/isolate.h"

/* What even the smallest program writes to; see arrange.c for the image. */
enum { WRITTEN_IMAGE_BYTES = 4 * PAGE_BYTES, WRITTEN_EDEN_BYTES = 8 * PAGE_BYTES };

typedef struct {
    Sparse range;
    uint64_t image_id;
    Region image;
    char *eden;
} UsedRange;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static UsedRange ready;
static UsedRange given; /* Only the reaper uses it. */

bool recycling_take(Heap *heap, size_t size)
{
    lock_acquire(&lock);
    bool fits = ready.range.size == size && ready.image_id == heap->image_id;
    if (fits) {
        heap->range = ready.range;
        ready = (UsedRange){0};
    }
    lock_release(&lock);
    return fits;
}

/* The kernel zeroes the anonymous pages, and drops the copies of the image's. */
static void wipe(void)
{
    UsedRange used = given;
    given = (UsedRange){0};
    if (madvise(used.range.start, used.range.size, MADV_DONTNEED) == 0) {
        madvise(used.image.start, MIN(region_used(used.image), WRITTEN_IMAGE_BYTES),
                MADV_POPULATE_WRITE);
        madvise(used.image.start, region_used(used.image), MADV_POPULATE_READ);
        madvise(used.eden, WRITTEN_EDEN_BYTES, MADV_POPULATE_WRITE);
        lock_acquire(&lock);
        UsedRange older = ready;
        ready = used;
        used = older;
        lock_release(&lock);
    }
    sparse_unmap(&used.range);
}

/* Whether nothing but its pages tells the range from a new one, and keeping it costs no limit. An
 * isolate that was stopped must have given back everything by the time that the host hears. */
static bool is_reusable(const Heap *heap)
{
    const Isolate *isolate = heap->isolate;
    return isolate_is_hosted(isolate) && isolate->life.outcome == ATOLL_EXITED && !heap->epoch &&
           !paged_was_moved(&isolate->rest.heap) && !isolate->resources.mappings &&
           !heap->range.is_charged && !allowance_limits_addresses();
}

void recycling_give(Heap *heap)
{
    bool may_keep = is_reusable(heap);
    paged_close(&heap->isolate->rest.heap);
    if (may_keep && reaper_defer(wipe))
        given = (UsedRange){heap->range, heap->image_id, heap->image, heap->eden.start};
    else
        sparse_unmap(&heap->range);
}
