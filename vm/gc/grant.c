#include "gc/grant.h"

#include <sys/param.h>

#include "isolate/isolate.h"

enum {
    /* Not on the account, so that the many heaps that never fill it are not overcounted. */
    FIRST_BYTES = 2 << 20,
    LEAST_STEP_BYTES = 2 << 20,
    STEP_DIVISOR = 16,
    /* With less than this part of a step left, a heap would do nothing but collect. */
    MARGIN_DIVISOR = 4,
};

static size_t beyond_first(const Heap *heap, size_t bytes)
{
    return bytes - MIN(bytes, region_used(heap->image) + FIRST_BYTES);
}

static size_t step_at(size_t bytes)
{
    return MAX(LEAST_STEP_BYTES, bytes / STEP_DIVISOR);
}

static bool widen(Heap *heap, size_t bytes, bool (*take)(Isolate *isolate, size_t bytes))
{
    size_t wanted = beyond_first(heap, MIN(bytes, heap->limit));
    if (wanted > heap->granted && !take(heap->isolate, wanted - heap->granted))
        return false;
    heap->granted = MAX(heap->granted, wanted);
    return true;
}

bool grant_covers(Heap *heap, size_t bytes, bool has_collected)
{
    size_t step = step_at(bytes);
    if (!has_collected)
        return beyond_first(heap, bytes) <= heap->granted ||
               widen(heap, bytes + step, budget_take_spare);
    return beyond_first(heap, bytes + step / 2) <= heap->granted ||
           widen(heap, bytes + step, budget_take) ||
           beyond_first(heap, bytes + step / MARGIN_DIVISOR) <= heap->granted;
}

void grant_narrow(Heap *heap, size_t bytes)
{
    size_t nursery = (size_t)(heap->eden_clean - heap->eden.start);
    size_t kept = MIN(heap->granted, beyond_first(heap, bytes + MAX(nursery, step_at(bytes))));
    budget_give_back(heap->isolate, heap->granted - kept);
    heap->granted = kept;
}
