#include "gc/inherited.h"

#include "os/lock.h"
#include "os/pages.h"

#include <string.h>
#include <sys/param.h>

enum { TOLERATED_WASTE_DIVISOR = 8 };

/* The first word from `at` on whose mark is as wanted; or end. */
static size_t find_mark(const Heap *heap, size_t at, size_t end, bool is_set)
{
    while (at < end) {
        uint64_t marks = heap->marks[at / WORDS_PER_CARD];
        uint64_t ahead = (is_set ? marks : ~marks) >> at % WORDS_PER_CARD;
        if (ahead)
            return MIN(at + (size_t)__builtin_ctzll(ahead), end);
        at = align_up(at + 1, WORDS_PER_CARD);
    }
    return end;
}

#define EACH_GAP(start, after, heap)                                     \
    for (size_t end = heap_ref_to(heap, (heap)->inherited_end),          \
                after = heap_ref_to(heap, (heap)->old.start), start = 0; \
         ((start) = find_mark(heap, after, end, false)) < end &&         \
         ((after) = find_mark(heap, start, end, true));)

/* Writes only what differs, since the last collection may have filled the same gap. */
static void fill(Heap *heap, size_t start, size_t words)
{
    Object *filler = heap_object_at(heap, (Ref)start);
    const Class *cls = words == 1 ? known.object : primitive_class('J')->array_class;
    if (filler->class_id != cls->id ||
        (words > 1 && array_length(filler) != (int32_t)(words - 2))) {
        *filler = (Object){.class_id = cls->id};
        if (words > 1)
            FIELD(filler, int32_t, ARRAY_LENGTH_OFFSET) = (int32_t)(words - 2);
    }
    heap_set_marks(heap, start, words);
}

void inherited_pin(Heap *heap, bool needs_all_room)
{
    if (!heap->inherited_end)
        return;
    size_t dead_words = 0;
    EACH_GAP (start, after, heap)
        dead_words += after - start;
    size_t bytes = (size_t)(heap->inherited_end - heap->old.start);
    if (needs_all_room || heap->spare_old ||
        dead_words * OBJECT_ALIGNMENT > bytes / TOLERATED_WASTE_DIVISOR) {
        heap->inherited_end = NULL;
        return;
    }
    EACH_GAP (start, after, heap)
        fill(heap, start, after - start);
}

void inherited_cut(Heap *heap, char *top)
{
    if (!heap->mapped_end || top >= heap->mapped_end)
        return;
    char *kept = (char *)align_up((uintptr_t)top, PAGE_BYTES);
    if (kept < heap->mapped_end && pages_make_anonymous(kept, (size_t)(heap->mapped_end - kept))) {
        lock_acquire(&heap->lock);
        heap->mapped_end = kept;
        lock_release(&heap->lock);
    }
    memset(top, 0, (size_t)(heap->mapped_end - top));
}
