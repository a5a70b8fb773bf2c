#include "gc/proportions.h"

#include <sys/mman.h>
#include <sys/param.h>

#include "gc/commit.h"
#include "gc/grant.h"
#include "os/clock.h"
#include "os/lock.h"
#include "runtime/isolate.h"

enum {
    MIN_FULL_THRESHOLD = 16 << 20,
    MIN_EDEN_BYTES = 1 << 20,
    SLEEPING_EDEN_BYTES = 256 << 10,
    /* Eden doubles while collecting takes more than the first part of the time. It halves while it
     * takes less than the second, and eden lasts longer than SLOW_PERIOD_NS. */
    TOLERATED_PAUSE_SHARE = 100,
    NEGLIGIBLE_PAUSE_SHARE = 400,
    SLOW_PERIOD_NS = 500 * NS_PER_MS,
    /* Eden shrinks when copying its survivors makes a pause longer than this. */
    PAUSE_GOAL_NS = 4 * NS_PER_MS,
    FEW_SURVIVORS_BYTES = 512 << 10,
    HUGE_PAGES_FROM_BYTES = 16 << 20,
    HUGE_PAGES_KEPT_FROM_BYTES = 128 << 20,
    /* A hibernated isolate's eden grows only once it has filled this quickly, so often in a row. */
    QUICK_PERIOD_NS = 50 * NS_PER_MS,
    QUICK_COLLECTIONS = 64,
};

/* A command is usually a tool that is soon done. So for its first seconds it spends memory, as java
 * does, and not time: it has a large eden, and puts off full collections. */
#define SPRINT_NS (10 * NS_PER_SECOND)
enum { SPRINT_BYTES = 512 << 20, SPRINT_EDEN_DIVISOR = 16 };

/* How much the old region may hold for that reason; 0 if nothing. */
static size_t sprint_bytes(const Heap *heap)
{
    const Isolate *isolate = heap->isolate;
    if (!atoll_spec_borrows_process(&isolate->options->spec) ||
        clock_now() - isolate->started_at > SPRINT_NS || budget_is_near())
        return 0;
    return MIN(heap->limit, (size_t)SPRINT_BYTES);
}

static size_t full_threshold_after(const Heap *heap, size_t tenured)
{
    return MAX(MAX(2 * tenured, (size_t)MIN_FULL_THRESHOLD), sprint_bytes(heap));
}

size_t proportions_tenured_bytes(const Heap *heap)
{
    return region_used(heap->old) + heap->isolate->classes.metaspace_bytes;
}

void proportions_start(Heap *heap)
{
    heap->eden_size = MIN(heap->eden_capacity, (size_t)MIN_EDEN_BYTES);
    heap->full_threshold = MIN_FULL_THRESHOLD;
}

static void discard_eden_from(Heap *heap, size_t offset)
{
    char *start = heap->eden.start + offset;
    if (start < heap->eden_clean) {
        heap_discard(start, (size_t)(heap->eden_clean - start));
        heap->eden_clean = start;
    }
}

static void size_eden(Heap *heap, size_t copied, int64_t pause, int64_t period)
{
    size_t size = heap->eden_size;
    bool is_busy = copied > FEW_SURVIVORS_BYTES;
    bool is_slow = period > SLOW_PERIOD_NS && pause * NEGLIGIBLE_PAUSE_SHARE < period;
    if (is_slow)
        size = align_up(size / 2, MIN_EDEN_BYTES);
    else if (is_busy && pause > PAUSE_GOAL_NS)
        size = align_up(size * PAUSE_GOAL_NS / (size_t)pause, MIN_EDEN_BYTES);
    else if (pause * TOLERATED_PAUSE_SHARE > period)
        size += is_busy && 2 * pause > PAUSE_GOAL_NS ? size / 8 : size;
    size_t least =
        MAX(is_slow ? 0 : sprint_bytes(heap) / SPRINT_EDEN_DIVISOR, (size_t)MIN_EDEN_BYTES);
    heap->eden_size = MIN(MAX(size, least), heap->eden_capacity);
    if (is_slow)
        discard_eden_from(heap, heap->eden_size);
}

/* From the end of what lies in a file, to the side tables. */
static void advise_anonymous_part(const Heap *heap, int advice)
{
    char *start = heap_paged_end(heap);
    madvise(start, (size_t)((char *)heap->cards - start), advice);
}

/* Huge pages cost a small or slow heap memory and a mapping, but save a busy one most of its page
 * faults. */
static void consider_huge_pages(Heap *heap, int64_t period)
{
    if (heap->has_huge_pages || heap->isolate->rest.is_hibernated || period > SLOW_PERIOD_NS ||
        region_used(heap->old) + heap->eden_size < HUGE_PAGES_FROM_BYTES ||
        !grant_allows_huge_pages(heap))
        return;
    heap->has_huge_pages = true;
    advise_anonymous_part(heap, MADV_HUGEPAGE);
}

void proportions_after_young(Heap *heap, size_t copied, int64_t pause, int64_t period)
{
    bool is_hibernated = heap->isolate->rest.is_hibernated;
    heap->quick_collections =
        is_hibernated && period < QUICK_PERIOD_NS ? heap->quick_collections + 1 : 0;
    if (!is_hibernated || heap->quick_collections > QUICK_COLLECTIONS)
        size_eden(heap, copied, pause, period);
    heap->full_threshold = MAX(heap->full_threshold, sprint_bytes(heap));
    consider_huge_pages(heap, period);
    heap->expected_copy = heap->has_huge_pages ? 2 * copied : 0;
}

void proportions_after_full(Heap *heap, int64_t period)
{
    heap->full_threshold = full_threshold_after(heap, proportions_tenured_bytes(heap));
    heap->compacted_bytes = region_used(heap->old);
    commit_trim(heap);
    consider_huge_pages(heap, period);
    heap->expected_copy = 0;
}

void proportions_discard_nursery(Heap *heap)
{
    heap_discard(heap->young_start, (size_t)(heap->eden_clean - heap->young_start));
    lock_acquire(&heap->lock);
    heap->eden_clean = heap->eden.start;
    lock_release(&heap->lock);
}

void proportions_settle(Heap *heap, bool is_for_sleep)
{
    size_t eden = is_for_sleep ? SLEEPING_EDEN_BYTES : MIN_EDEN_BYTES;
    heap->eden_size = MIN(heap->eden_capacity, eden);
    heap->eden_clean = heap->eden.start;
    heap->expected_copy = 0;
    bool keeps_huge_pages = !is_for_sleep && region_used(heap->old) >= HUGE_PAGES_KEPT_FROM_BYTES;
    if (heap->has_huge_pages && !keeps_huge_pages)
        advise_anonymous_part(heap, MADV_NOHUGEPAGE);
    heap->has_huge_pages = false;

    /* All from the old region's top to the side tables is unused, and so are the tables that only a
     * collection needs. No card of the old region has to be dirty while no object is young. */
    char *unused = heap->spare_old ? heap->young_start : MAX(heap->old.top, heap_paged_end(heap));
    char *old_cards = (char *)heap->cards + heap_card_of(heap, heap_old_home(heap));
    sparse_clear(&heap->range, unused, (size_t)((char *)heap->cards - unused));
    heap_discard(old_cards, (size_t)((char *)heap->starts - old_cards));
    sparse_clear(&heap->range, heap->marks,
                 (size_t)((char *)(heap->work + heap_work_capacity(heap)) - (char *)heap->marks));
}
