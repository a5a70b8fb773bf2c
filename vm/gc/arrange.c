/* The objects that isolates are likely to write are found by a breadth-first search. It starts from
 * the roots and from the states of the classes for which library_statics_change holds, and follows
 * only objects for which library_instances_change holds. */
#include "gc/arrange.h"

#include <stdlib.h>
#include <string.h>

#include "gc/roots.h"
#include "runtime/isolate.h"
#include "runtime/library.h"

/* The search stops once it has placed SEARCH_BYTES past its starting objects, since objects further
 * away are unlikely to be written. It skips objects above LARGEST_BYTES: buffers are written only
 * at their start, and would spread the other objects over more pages. */
enum { SEARCH_BYTES = 4 * PAGE_BYTES, LARGEST_BYTES = PAGE_BYTES / 4 };

typedef struct {
    Heap *heap;
    Ref start;
    Ref top;     /* Where the next object goes. */
    Ref *places; /* Indexed by an object's old Ref less start: its new Ref, or 0. */
    Ref *order;  /* The objects' old Refs, in the new order. */
    size_t count;
} Arrangement;

static void place(Arrangement *a, Ref ref)
{
    if (a->places[ref - a->start])
        return;
    a->places[ref - a->start] = a->top;
    a->order[a->count++] = ref;
    a->top += (Ref)(heap_object_size(heap_object_at(a->heap, ref)) / OBJECT_ALIGNMENT);
}

static void place_if_changing(void *context, Ref *slot)
{
    Arrangement *a = context;
    const Object *object = *slot ? heap_object_at(a->heap, *slot) : NULL;
    if (object && heap_object_size(object) <= LARGEST_BYTES &&
        library_instances_change(object_class(object)))
        place(a, *slot);
}

static void plan(Arrangement *a)
{
    Heap *heap = a->heap;
    const ClassList *classes = &heap->isolate->classes.list;
    for (uint32_t i = 0; i < classes->count; i++)
        if (library_statics_change(class_table[classes->ids[i]]))
            place(a, *class_state_slot(heap->base, classes->ids[i]));
    roots_visit(heap, place_if_changing, a);
    Ref limit = a->top + SEARCH_BYTES / OBJECT_ALIGNMENT;
    for (size_t i = 0; i < a->count && a->top < limit; i++) {
        Object *object = heap_object_at(heap, a->order[i]);
        object_visit(object, object_class(object), place_if_changing, a);
    }
    for (char *at = heap->old.start; at < heap->old.top; at += heap_object_size((Object *)at))
        place(a, heap_ref_to(heap, at));
}

static Ref forward(void *context, Ref ref)
{
    const Arrangement *a = context;
    return ref ? a->places[ref - a->start] : 0;
}

static void update_slot(void *context, Ref *slot)
{
    *slot = forward(context, *slot);
}

static void move(Arrangement *a, char *copy)
{
    Heap *heap = a->heap;
    memcpy(copy, heap->old.start, region_used(heap->old));
    for (size_t i = 0; i < a->count; i++) {
        const Object *old = (Object *)(copy + (size_t)(a->order[i] - a->start) * OBJECT_ALIGNMENT);
        size_t size = heap_object_size(old);
        Object *moved = memcpy(heap_object_at(heap, forward(a, a->order[i])), old, size);
        object_visit(moved, object_class(moved), update_slot, a);
        if (object_class(moved)->layout == LAYOUT_REFERENCE)
            update_slot(a, referent_slot(moved));
        heap_note_start(heap, (char *)moved, size);
    }
    roots_visit(heap, update_slot, a);
    roots_sweep_weak(heap, forward, a, false);
    for (uint32_t i = 0; i < heap->isolate->classes.list.count; i++)
        update_slot(a, class_state_slot(heap->base, heap->isolate->classes.list.ids[i]));
}

bool heap_arrange(Heap *heap)
{
    size_t words = region_used(heap->old) / OBJECT_ALIGNMENT;
    Ref start = heap_ref_to(heap, heap->old.start);
    Arrangement a = {heap, start, start, calloc(words, sizeof(Ref)), calloc(words, sizeof(Ref)), 0};
    char *copy = malloc(region_used(heap->old));
    bool ok = a.places && a.order && copy;
    if (ok) {
        plan(&a);
        move(&a, copy);
    }
    free(copy);
    free(a.places);
    free(a.order);
    return ok;
}
