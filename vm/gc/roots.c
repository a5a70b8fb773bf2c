#include "gc/roots.h"

#include <string.h>

#include "runtime/frames.h"
#include "runtime/isolate.h"
#include "runtime/library.h"

static void visit_pointer(Heap *heap, Object **pointer, SlotVisitor *visit, void *context)
{
    /* The mark of death (see runtime/exception.h) is the heap's base, so it too becomes 0. */
    Ref ref = *pointer ? heap_ref_to(heap, *pointer) : 0;
    if (ref) {
        visit(context, &ref);
        *pointer = heap_object_at(heap, ref);
    }
}

void roots_visit_handles(Heap *heap, Thread *thread, SlotVisitor *visit, void *context)
{
    visit_pointer(heap, &thread->exception, visit, context);
    visit_pointer(heap, &thread->stop_reason, visit, context);
    visit_pointer(heap, &thread->wait.object, visit, context);
    for (Object **handle = thread->stack.handles; handle < thread->stack.handle_top; handle++)
        visit_pointer(heap, handle, visit, context);
}

/* host/heap/view.c lists the same roots by kind. */
static void visit_thread(Heap *heap, Thread *thread, SlotVisitor *visit, void *context)
{
    visit_pointer(heap, &thread->object, visit, context);
    roots_visit_handles(heap, thread, visit, context);
    if (thread->current)
        visit(context, &thread->current);
    if (thread->scoped_values)
        visit(context, &thread->scoped_values);
    for (int64_t i = -(int64_t)thread->stack.outer_locks; i < thread->stack.lock_count; i++)
        visit(context, &thread->stack.locks[i].object);
    frames_visit_refs(thread, visit, context);
}

void roots_visit(Heap *heap, SlotVisitor *visit, void *context)
{
    Isolate *isolate = heap->isolate;
    EACH_THREAD (thread, isolate)
        visit_thread(heap, thread, visit, context);
    for (size_t i = 0; i < ROOT_COUNT; i++)
        if (isolate->roots[i])
            visit(context, &isolate->roots[i]);
    library_visit_native_roots(isolate, visit, context);
}

typedef struct {
    Ref (*update)(void *context, Ref ref);
    void *context;
    Ref young_start;
    bool has_young;
} StringSweep;

static Ref sweep_string(void *context, Ref ref)
{
    StringSweep *sweep = context;
    ref = sweep->update(sweep->context, ref);
    sweep->has_young |= ref >= sweep->young_start;
    return ref;
}

void roots_sweep_weak(Heap *heap, Ref (*update)(void *context, Ref ref), void *context,
                      bool young_only)
{
    library_sweep_native_weak(heap->isolate, update, context);
    InternTable *strings = &heap->isolate->strings;
    if (!young_only || strings->has_young) {
        StringSweep sweep = {update, context, heap_ref_to(heap, heap->young_start), false};
        intern_table_sweep(strings, sweep_string, &sweep);
        strings->has_young = sweep.has_young;
    }
}

void roots_visit_cards(Heap *heap, Region region, bool clean, SlotVisitor *visit, void *context)
{
    if (!region_used(region))
        return;
    const Ref *starts = region.start < heap->old.start ? heap->image_starts : heap->starts;
    uint8_t *card = heap->cards + heap_card_of(heap, region.start);
    uint8_t *end = heap->cards + heap_card_of(heap, region.top - 1) + 1;

    for (; (card = memchr(card, CARD_DIRTY, (size_t)(end - card))); card++) {
        if (clean)
            *card = 0;
        size_t index = (size_t)(card - heap->cards);
        char *low = heap->base + (index << CARD_SHIFT);
        char *high = low + CARD_BYTES < region.top ? low + CARD_BYTES : region.top;
        for (char *at = (char *)heap_object_at(heap, starts[index]); at < high;) {
            Object *object = (Object *)at;
            const Class *cls = object_class(object);
            object_visit_range(object, cls, low, high, visit, context);
            if (cls->layout == LAYOUT_REFERENCE) {
                Ref *referent = referent_slot(object);
                if ((char *)referent >= low && (char *)referent < high)
                    visit(context, referent);
            }
            at += object_size_as(object, cls);
        }
    }
}
