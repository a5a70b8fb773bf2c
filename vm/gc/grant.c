#include "gc/grant.h"

#include <sys/param.h>

#include "runtime/isolate.h"

enum {
    /* A heap's first bytes are not taken from the budget. Many heaps never fill them, and would be
     * overcounted. */
    FIRST_BYTES = 2 << 20,
    LEAST_STEP_BYTES = 2 << 20,
    STEP_DIVISOR = 16,
    /* With less than this part of a step left, a heap would do nothing but collect. */
    MARGIN_DIVISOR = 4,
    HUGE_ROUNDING_BYTES =
        /* Eden, the old region and the two survivor regions each end in a partly used huge page. */
    6 << 20,
};

static size_t beyond_first(const Heap *heap, size_t bytes)
{
    return bytes - MIN(bytes, region_used(heap->image) + FIRST_BYTES);
}

static size_t step_at(size_t bytes)
{
    return MAX(LEAST_STEP_BYTES, bytes / STEP_DIVISOR);
}

/* What the heap takes beside its objects. The touched part of eden stays in memory when eden is
 * empty, and when eden is full a collection may need as much again for the copies. */
static size_t overhead(const Heap *heap)
{
    size_t eden = (size_t)(heap->eden_clean - heap->eden.start);
    return eden + eden / EDEN_PER_SURVIVOR + (heap->has_huge_pages ? HUGE_ROUNDING_BYTES : 0);
}

static bool widen(Heap *heap, size_t bytes, bool (*take)(Isolate *isolate, size_t bytes))
{
    size_t wanted = beyond_first(heap, MIN(bytes, heap->limit + overhead(heap)));
    if (wanted > heap->granted && !take(heap->isolate, wanted - heap->granted))
        return false;
    heap->granted = MAX(heap->granted, wanted);
    return true;
}

bool grant_covers(Heap *heap, size_t bytes, bool has_collected)
{
    size_t step = step_at(bytes);
    bytes += overhead(heap);
    if (!has_collected)
        return beyond_first(heap, bytes) <= heap->granted ||
               widen(heap, bytes + step, budget_take_spare);
    return beyond_first(heap, bytes + step / 2) <= heap->granted ||
           widen(heap, bytes + step, budget_take) ||
           beyond_first(heap, bytes + step / MARGIN_DIVISOR) <= heap->granted;
}

static bool take_anyway(Isolate *isolate, size_t bytes)
{
    budget_take_anyway(isolate, bytes);
    return true;
}

void grant_anyway(Heap *heap, size_t bytes)
{
    widen(heap, bytes + overhead(heap), take_anyway);
}

bool grant_allows_huge_pages(Heap *heap)
{
    bool is_allowed = budget_take_spare(heap->isolate, HUGE_ROUNDING_BYTES);
    if (is_allowed)
        heap->granted += HUGE_ROUNDING_BYTES;
    return is_allowed;
}

void grant_narrow(Heap *heap, size_t bytes)
{
    size_t wanted = bytes + overhead(heap) + step_at(bytes);
    size_t kept = MIN(heap->granted, beyond_first(heap, wanted));
    budget_give_back(heap->isolate, heap->granted - kept);
    heap->granted = kept;
}
