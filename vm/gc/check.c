/* The heap checker, which runs before and after each collection if options->verify_heap is set. */
#include "gc/collectors.h"
#include "gc/roots.h"
#include "runtime/isolate.h"

static bool contains(Region region, const void *address)
{
    return (const char *)address >= region.start && (const char *)address < region.top;
}

static void check_header(const Object *object)
{
    assert(object->class_id && object->class_id < MAX_CLASSES && object_class(object));
    assert(object_class(object)->layout != LAYOUT_NONE);
}

static void check_root(void *context, Ref *slot)
{
    const Heap *heap = context;
    const Object *target = heap_object_at(heap, *slot);
    assert(contains(heap->image, target) || contains(heap->old, target) ||
           contains(heap->survivors, target) || contains(heap->eden, target));
    check_header(target);
}

static void check_field(void *context, Ref *slot)
{
    const Heap *heap = context;
    if (!*slot)
        return;
    check_root(context, slot);
    const char *target = (const char *)heap_object_at(heap, *slot);
    uint8_t card = heap->cards[heap_card_of(heap, slot)];
    if ((const char *)slot < heap->young_start && target >= heap->young_start)
        assert(card == CARD_DIRTY);
    else if (contains(heap->image, slot) && target >= heap->image.top)
        assert(card);
}

static void check_region(Heap *heap, Region region)
{
    char *at = region.start;
    while (at < region.top) {
        Object *object = (Object *)at;
        check_header(object);
        const Class *cls = object_class(object);
        object_visit(object, cls, check_field, heap);
        if (cls->layout == LAYOUT_REFERENCE)
            check_field(heap, referent_slot(object));
        at += object_size_as(object, cls);
    }
    assert(at == region.top);
}

/* Eden cannot be walked, because the threads' allocation buffers leave gaps in it. Its objects are
 * checked only as the targets of references from elsewhere. */
void heap_check(Heap *heap)
{
    roots_visit(heap, check_root, heap);
    const ClassList *classes = &heap->isolate->classes.list;
    for (uint32_t i = 0; i < classes->count; i++) {
        Ref *slot = class_state_slot(heap->base, classes->ids[i]);
        check_root(heap, slot);
        assert(((ClassState *)heap_object_at(heap, *slot))->class_id == classes->ids[i]);
    }
    check_region(heap, heap->image);
    check_region(heap, heap->old);
    check_region(heap, heap->survivors);
}
