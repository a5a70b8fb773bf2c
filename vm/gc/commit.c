#include "gc/commit.h"

#include <sys/param.h>
#include <sys/resource.h>

#include "gc/layout.h"
#include "runtime/isolate.h"
#include "runtime/resources/notices.h"

enum {
    LEAST_STEP = 256 * 1024,
    SIZE_PER_STEP = 8,
    TOLERATED_EXCESS = 2,
    HEADROOM_BYTES = 32 * 1024 * 1024,
    SMALL_BYTES = 4 * 1024 * 1024,
};

/* A region that has grown large must leave the process room to commit memory for threads, malloc
 * and smaller isolates. Call this after committing the region's `size` bytes. */
static bool leaves_headroom(const Heap *heap, size_t size)
{
    return size <= SMALL_BYTES || sparse_has_room(&heap->range, HEADROOM_BYTES);
}

void commit_note_refusal(Heap *heap)
{
    struct rlimit data = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_DATA, &data);
    notice_met(heap->isolate, data.rlim_cur == RLIM_INFINITY ? MET_COMMIT : MET_DATA, NULL);
}

static bool commit_or_note(Heap *heap, const void *start, size_t size)
{
    if (sparse_commit(&heap->range, start, size))
        return true;
    commit_note_refusal(heap);
    return false;
}

bool commit_class_states(Heap *heap, uint32_t highest_id)
{
    return commit_or_note(heap, class_state_slot(heap->base, highest_id), highest_id * sizeof(Ref));
}

/* Two tables start at FACTS_OFFSET: the bytes of jit/code/facts.h grow upwards from there, and the
 * references of jit/code/held.h downwards. */
bool commit_facts(Heap *heap, uint32_t highest_number)
{
    size_t count = MIN(highest_number + (size_t)1, (size_t)MAX_FACTS);
    return commit_or_note(heap, (Ref *)(heap->base + FACTS_OFFSET) - count,
                          count * (sizeof(Ref) + 1));
}

bool commit_native_memory(Heap *heap, size_t extent)
{
    const NativeMemory *memory = &heap->isolate->resources.native_memory;
    if (sparse_commit(&heap->range, memory->start, extent) && leaves_headroom(heap, extent))
        return true;
    size_t kept = align_up(memory->extent, PAGE_BYTES);
    sparse_decommit(&heap->range, memory->start + kept, align_up(extent, PAGE_BYTES) - kept);
    commit_note_refusal(heap);
    return false;
}

static bool commit_side_tables(const Heap *heap, const char *start, const char *end)
{
    const Sparse *range = &heap->range;
    size_t card = heap_card_of(heap, start);
    size_t count = heap_card_of(heap, end + CARD_BYTES - 1) - card;
    return sparse_commit(range, heap->cards + card, count) &&
           sparse_commit(range, heap->starts + card, count * sizeof *heap->starts) &&
           sparse_commit(range, heap->marks + card, count * sizeof *heap->marks) &&
           sparse_commit(range, heap->destinations + card, count * sizeof *heap->destinations);
}

/* Commits the side tables' entries for the image and for all of the young regions. The latter are
 * few, and would take many mappings if they were committed piece by piece. */
bool commit_first(Heap *heap)
{
    return commit_side_tables(heap, heap->base, heap->old.start) &&
           commit_side_tables(heap, heap->young_start, heap->eden.start + heap->eden_capacity);
}

static size_t with_step(size_t size)
{
    return align_up(size + size / SIZE_PER_STEP, LEAST_STEP);
}

static bool commit_old_region(const Heap *heap, char *start, size_t size)
{
    return commit_side_tables(heap, start, start + size) &&
           sparse_commit(&heap->range, start, size);
}

/* Decommits the old region past `size`, and the matching part of the work stack. */
static void shrink_old(Heap *heap, size_t size)
{
    size_t past = heap->old_capacity - size;
    sparse_decommit(&heap->range, heap->old.start + size, past);
    sparse_decommit(&heap->range, heap->work + size / OBJECT_ALIGNMENT,
                    past / OBJECT_ALIGNMENT * sizeof *heap->work);
    heap->old_committed = size;
    heap->has_huge_pages = false;
}

static bool grow_old(Heap *heap, size_t needed)
{
    size_t size = MIN(with_step(needed), heap->old_capacity);
    if (!commit_old_region(heap, heap->old.start, size) ||
        (heap->spare_old && !commit_old_region(heap, heap->spare_old, size)) ||
        !sparse_commit(&heap->range, heap->work, size / OBJECT_ALIGNMENT * sizeof *heap->work) ||
        !leaves_headroom(heap, size)) {
        shrink_old(heap, heap->old_committed);
        return false;
    }
    heap->old_committed = size;
    return true;
}

static bool grow_eden(Heap *heap, size_t needed)
{
    size_t size = MIN(with_step(needed), heap->eden_capacity);
    if (!sparse_commit(&heap->range, heap->survivors.start, size / EDEN_PER_SURVIVOR) ||
        !sparse_commit(&heap->range, heap->spare_survivors, size / EDEN_PER_SURVIVOR) ||
        !sparse_commit(&heap->range, heap->eden.start, size))
        return false;
    heap->eden_committed = size;
    return true;
}

bool commit_objects(Heap *heap, size_t all, size_t in_eden)
{
    return (MIN(all, heap->old_capacity) <= heap->old_committed || grow_old(heap, all)) &&
           (MIN(in_eden, heap->eden_capacity) <= heap->eden_committed || grow_eden(heap, in_eden));
}

void commit_trim(Heap *heap)
{
    size_t paged = (size_t)(heap_paged_end(heap) - heap_old_home(heap));
    size_t enough = with_step(MAX(region_used(heap->old) + heap->eden_size, paged));
    if (heap->range.is_charged && heap->old_committed > TOLERATED_EXCESS * enough)
        shrink_old(heap, enough);
}
