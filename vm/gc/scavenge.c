/* The young collection, by Cheney's algorithm. Once an object has been copied, its old header has a
 * class id of 0, and the copy's Ref in place of the mark. */
#include <string.h>

#include "gc/collectors.h"
#include "gc/roots.h"
#include "interp/compiled.h"

enum { PROMOTION_AGE = 2 << MARK_AGE_SHIFT };

typedef struct {
    Heap *heap;
    Region to;
    Region old;
    char *to_end;
    char *to_scanned;
    char *old_scanned;
    Ref young_start;
    Ref image_end;
    Discovery discovery;
} Scavenger;

static bool is_condemned(const Scavenger *s, Ref ref)
{
    if (ref < s->young_start)
        return false;
    const char *address = (const char *)heap_object_at(s->heap, ref);
    return address < s->to.start || address >= s->to_end;
}

static Ref evacuate(Scavenger *s, Object *object)
{
    uint32_t mark = atomic_load_explicit(&object->mark, memory_order_relaxed);
    if (!object->class_id)
        return mark;

    size_t size = object_size_as(object, object_class(object));
    char *copy = s->to.top;
    if ((mark & MARK_AGE_MASK) < PROMOTION_AGE && size <= (size_t)(s->to_end - copy)) {
        s->to.top += size;
        mark += 1 << MARK_AGE_SHIFT;
    } else {
        copy = s->old.top;
        s->old.top += size;
        heap_note_start(s->heap, copy, size);
    }
    memcpy(copy, object, size);
    atomic_store_explicit(&((Object *)copy)->mark, mark, memory_order_relaxed);

    Ref moved = heap_ref_to(s->heap, copy);
    object->class_id = 0;
    atomic_store_explicit(&object->mark, moved, memory_order_relaxed);
    return moved;
}

static inline void visit_slot(void *context, Ref *slot)
{
    Scavenger *s = context;
    if (is_condemned(s, *slot))
        *slot = evacuate(s, heap_object_at(s->heap, *slot));
}

static inline void visit_old_slot(void *context, Ref *slot)
{
    Scavenger *s = context;
    visit_slot(s, slot);
    if (*slot >= s->young_start)
        s->heap->cards[heap_card_of(s->heap, slot)] = CARD_DIRTY;
}

static void visit_image_slot(void *context, Ref *slot)
{
    Scavenger *s = context;
    visit_old_slot(s, slot);
    uint8_t *card = &s->heap->cards[heap_card_of(s->heap, slot)];
    if (!*card && *slot >= s->image_end)
        *card = CARD_OUTWARD;
}

static inline __attribute__((always_inline)) size_t scan(Scavenger *s, Object *object,
                                                         SlotVisitor *visit)
{
    const Class *cls = object_class(object);
    object_visit(object, cls, visit, s);
    if (cls->layout == LAYOUT_REFERENCE && is_condemned(s, *referent_slot(object)) &&
        !references_offer(&s->discovery, object, cls))
        visit(s, referent_slot(object));
    return object_size_as(object, cls);
}

static void drain(Scavenger *s)
{
    while (s->to_scanned < s->to.top || s->old_scanned < s->old.top) {
        while (s->to_scanned < s->to.top)
            s->to_scanned += scan(s, (Object *)s->to_scanned, visit_slot);
        while (s->old_scanned < s->old.top)
            s->old_scanned += scan(s, (Object *)s->old_scanned, visit_old_slot);
    }
}

static Ref survivor_of(void *context, Ref ref)
{
    const Scavenger *s = context;
    if (!is_condemned(s, ref))
        return ref;
    const Object *object = heap_object_at(s->heap, ref);
    return object->class_id ? 0 : object->mark;
}

static void revive(void *context, Ref *slot)
{
    visit_old_slot(context, slot);
    drain(context);
}

CollectionOutcome scavenge(Heap *heap, bool promotes_all)
{
    Scavenger s = {
        .heap = heap,
        .to = {heap->spare_survivors, heap->spare_survivors},
        .old = heap->old,
        .to_end = heap->spare_survivors + (promotes_all ? 0 : heap_survivor_room(heap)),
        .to_scanned = heap->spare_survivors,
        .old_scanned = heap->old.top,
        .young_start = heap_ref_to(heap, heap->young_start),
        .image_end = heap_ref_to(heap, heap->image.top),
        .discovery = references_begin(heap, SOFT_KEEP),
    };
    roots_visit(heap, visit_slot, &s);
    compiled_visit_held(heap->isolate, heap->base, visit_slot, &s);
    roots_visit_cards(heap, heap->image, true, visit_image_slot, &s);
    roots_visit_cards(heap, heap->old, true, visit_old_slot, &s);
    drain(&s);
    references_process(&s.discovery, &(Tracer){survivor_of, revive, &s});
    roots_sweep_weak(heap, survivor_of, &s, true);

    heap->spare_survivors = heap->survivors.start;
    return (CollectionOutcome){s.old, s.to, s.discovery.pending_strengths, 0};
}
