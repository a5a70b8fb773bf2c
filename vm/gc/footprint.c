/* How much memory a heap holds; see settling.h. */
#include <sys/param.h>

#include "gc/layout.h"
#include "gc/settling.h"
#include "os/lock.h"
#include "os/pages.h"
#include "runtime/isolate.h"

/* For a heap of small objects that are all live, until a collection has shown its real pace. */
enum { FIRST_NS_PER_BYTE = 3, TELLING_BYTES = 1 << 20 };

char *heap_paged_end(const Heap *heap)
{
    const Paged *paged = &heap->isolate->rest.heap;
    char *end = paged->start + paged->size;
    return MAX(MAX(end, heap->mapped_end), heap_old_home(heap));
}

size_t heap_unpaged_old_bytes(const Heap *heap)
{
    const char *start = MAX(heap_paged_end(heap), heap->old.start);
    return start < heap->old.top ? (size_t)(heap->old.top - start) : 0;
}

HeapFootprint heap_footprint(Heap *heap)
{
    lock_acquire(&heap->lock);
    size_t old = region_used(heap->old);
    size_t compacted = MIN(heap->compacted_bytes, old);
    HeapFootprint footprint = {
        .old_bytes = old,
        .unpaged_bytes = heap_unpaged_old_bytes(heap),
        .young_bytes =
            (size_t)(heap->eden_clean - heap->eden.start) + 2 * region_used(heap->survivors),
        .promoted_bytes = old - compacted,
    };
    double pace = compacted < TELLING_BYTES ? FIRST_NS_PER_BYTE
                                            : (double)heap->last_full_pause_ns / (double)compacted;
    lock_release(&heap->lock);
    footprint.full_pause_ns = (int64_t)(pace * (double)old);
    return footprint;
}

size_t heap_measure_tables(Heap *heap)
{
    size_t cards = heap_footprint(heap).old_bytes / CARD_BYTES;
    size_t states = align_up(class_id_limit() * sizeof(Ref), PAGE_BYTES);
    return pages_resident_bytes(heap->base - states, states) + cards * sizeof *heap->starts;
}

size_t heap_measure_mapped(Heap *heap)
{
    const Paged *paged = &heap->isolate->rest.heap;
    size_t size = paged->size;
    return size ? pages_resident_bytes(paged->start, size)
                : paged_copied_bytes(heap->image.start,
                                     (size_t)(heap_paged_end(heap) - heap->image.start));
}

/* With stress_collector the old region is in the other of its two places half of the time. */
size_t heap_pageable_bytes(Heap *heap)
{
    lock_acquire(&heap->lock);
    const char *end = heap->old.start == heap_old_home(heap) ? heap->old.top : heap->image.top;
    lock_release(&heap->lock);
    return (size_t)(end - heap->image.start);
}
