/* layout.h: the inside of a heap, for the collector's own files.
 *
 * One reservation holds, in order of address:
 *
 *     class states | null page | image | old | survivors | eden | side tables
 *                  ^ base
 *
 * The image is the template's heap, mapped copy-on-write. Its objects never move or die. The image
 * and the start of the old region may be mapped from a file of the isolate's own; see
 * runtime/rest.h. In a restored isolate they are mapped from its snapshot; see inherited.h.
 *
 * A card is dirty if a slot on it may refer to a young object. A card of the image that is not
 * dirty is *outward* if a slot on it may refer to an old one, so young collections leave its page
 * alone. */
#ifndef VM_GC_LAYOUT_H
#define VM_GC_LAYOUT_H

#include "gc/heap.h"
#include "gc/history.h"
#include "os/sparse.h"
#include "runtime/class_state.h"
#include "runtime/known.h"

enum { CARD_BYTES = 1 << CARD_SHIFT, CARD_OUTWARD = CARD_DIRTY + 1, EDEN_PER_SURVIVOR = 4 };

typedef struct {
    char *start;
    char *top;
} Region;

struct Heap {
    Isolate *isolate;
    Sparse range;
    char *base;
    size_t limit;   /* On the bytes in use, in all regions together. */
    size_t granted; /* See grant.h. */

    uint64_t image_id; /* 0 if it has none. */
    Region image;
    Region old;
    Region survivors;
    Region eden;
    /* Of the old region: the end of the objects that have come with a snapshot and not yet moved,
     * and of the pages that are mapped from it. Both are NULL if there are none. */
    char *inherited_end;
    char *mapped_end;
    /* Only with stress_collector: a second old region, into which the next full collection moves
     * everything. */
    char *spare_old;
    char *spare_survivors;
    char *young_start;
    size_t old_capacity;
    size_t old_committed; /* Has room to promote every young object; see commit.h. */
    size_t survivor_capacity;
    size_t eden_capacity;
    size_t eden_committed;
    size_t eden_size; /* How much of eden to fill before collecting. */
    char *eden_clean; /* Eden is still zero from here on. */
    /* A full collection is due when the old region and the metaspace together exceed this. */
    size_t full_threshold;
    /* The bytes that the next young collection is expected to copy; 0 once the pages for them have
     * been faulted in. */
    size_t expected_copy;
    bool has_huge_pages;
    uint32_t quick_collections; /* In a row, while the isolate is hibernated. */

    /* The side tables. Each but `work` has one entry for each card. */
    uint8_t *cards;
    Ref *starts; /* The old object that covers the card's first byte. */
    const Ref *image_starts;
    uint64_t *marks; /* One bit for each live word, during a full collection. */
    Ref *destinations;
    Ref *work; /* A stack with room for every object. */

    pthread_mutex_t lock; /* Guards the regions' tops, and the members below. */
    uint64_t epoch;       /* Counts collections. */
    int64_t collected_at;
    size_t compacted_bytes; /* What the last full collection left, and how long it took. */
    int64_t last_full_pause_ns;
    HeapUsage totals;
    History history;
};

static inline size_t region_used(Region region)
{
    return (size_t)(region.top - region.start);
}

/* Where the old region starts, unless stress_collector has moved it. */
static inline char *heap_old_home(const Heap *heap)
{
    return (char *)align_up((uintptr_t)heap->image.top, PAGE_BYTES);
}

/* The end of what is mapped from the isolate's file or snapshot, or the old region's home if that
 * is later. */
char *heap_paged_end(const Heap *heap);

/* The bytes of the old region that lie past that end. */
size_t heap_unpaged_old_bytes(const Heap *heap);

/* How many bytes a young collection may copy to the survivor region. It promotes the rest. */
static inline size_t heap_survivor_room(const Heap *heap)
{
    size_t eden = heap->eden_size < heap->eden_committed ? heap->eden_size : heap->eden_committed;
    return eden / EDEN_PER_SURVIVOR;
}

static inline size_t heap_work_capacity(const Heap *heap)
{
    return heap->old_committed / OBJECT_ALIGNMENT;
}

static inline Object *heap_object_at(const Heap *heap, Ref ref)
{
    return (Object *)(heap->base + ((size_t)ref << REF_SHIFT));
}

static inline Ref heap_ref_to(const Heap *heap, const void *address)
{
    return (Ref)(((const char *)address - heap->base) >> REF_SHIFT);
}

static inline size_t heap_card_of(const Heap *heap, const void *address)
{
    return (size_t)((const char *)address - heap->base) >> CARD_SHIFT;
}

static inline size_t object_size_as(const Object *object, const Class *cls)
{
    switch (cls->layout) {
    case LAYOUT_PRIMITIVE_ARRAY:
    case LAYOUT_REFERENCE_ARRAY:
        return array_size(cls, (size_t)array_length(object));
    case LAYOUT_CLASS_STATE:
        return ((const ClassState *)object)->size;
    default:
        return cls->instance_size;
    }
}

/* Records an object of the old region in heap->starts, for each card that starts inside it. */
static inline void heap_note_start(Heap *heap, const char *object, size_t size)
{
    size_t last = heap_card_of(heap, object + size - 1);
    for (size_t card = heap_card_of(heap, object + CARD_BYTES - 1); card <= last; card++)
        heap->starts[card] = heap_ref_to(heap, object);
}

enum { WORDS_PER_CARD = CARD_BYTES / OBJECT_ALIGNMENT };

static inline void heap_set_marks(const Heap *heap, size_t first, size_t count)
{
    while (count) {
        size_t bit = first % WORDS_PER_CARD;
        size_t run = count < WORDS_PER_CARD - bit ? count : WORDS_PER_CARD - bit;
        heap->marks[first / WORDS_PER_CARD] |= UINT64_MAX >> (WORDS_PER_CARD - run) << bit;
        first += run;
        count -= run;
    }
}

typedef void SlotVisitor(void *context, Ref *slot);

/* Visits the reference fields of an object that lie in [low, high), null ones too, but not a
 * Reference's referent. It is inlined so that the visitor is too. */
static inline __attribute__((always_inline)) void
object_visit_range(Object *object, const Class *cls, const void *low, const void *high,
                   SlotVisitor *visit, void *context)
{
    Ref *slot = NULL;
    Ref *end = NULL;
    if (cls->layout == LAYOUT_REFERENCE_ARRAY) {
        slot = ARRAY_DATA(object, Ref);
        end = slot + array_length(object);
    } else if (cls->layout == LAYOUT_CLASS_STATE) {
        slot = &FIELD(object, Ref, offsetof(ClassState, mirror));
        end = slot + ((ClassState *)object)->ref_count;
    } else {
        for (uint32_t i = 0; i < cls->ref_count; i++) {
            slot = &FIELD(object, Ref, cls->ref_offsets[i]);
            if (!low || (slot >= (const Ref *)low && slot < (const Ref *)high))
                visit(context, slot);
        }
        return;
    }
    if (low) {
        slot = slot < (const Ref *)low ? (Ref *)low : slot;
        end = end > (const Ref *)high ? (Ref *)high : end;
    }
    for (; slot < end; slot++)
        visit(context, slot);
}

static inline __attribute__((always_inline)) void object_visit(Object *object, const Class *cls,
                                                               SlotVisitor *visit, void *context)
{
    object_visit_range(object, cls, NULL, NULL, visit, context);
}

static inline Ref *referent_slot(Object *reference)
{
    return &FIELD(reference, Ref, known.reference_referent);
}

/* Returns memory to the system; it then reads as zero. The range need not be aligned. */
void heap_discard(void *start, size_t size);

/* Asks the system for the region's pages ahead of their use. Their contents stay as they are. */
void heap_populate(Region region);

#endif
