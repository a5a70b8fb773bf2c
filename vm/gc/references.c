#include "gc/references.h"

#include "os/clock.h"
#include "runtime/isolate.h"

Discovery references_begin(Heap *heap, SoftPolicy soft_policy)
{
    /* In a template, discovery is closed from the start, so every referent is kept. No thread there
     * would handle pending references, and the referents are only caches. */
    Discovery discovery = {heap, soft_policy, 0, isolate_is_template(heap->isolate), 0, 0};
    Ref state = *class_state_slot(heap->base, known.soft_reference->id);
    if (soft_policy != SOFT_KEEP && state) {
        int64_t *clock = &FIELD(heap_object_at(heap, state), int64_t, known.soft_reference_clock);
        size_t used = region_used(heap->old);
        size_t free_mib = used < heap->limit ? (heap->limit - used) >> 20 : 0;
        discovery.stale_before =
            *clock - (int64_t)free_mib * heap->isolate->options->soft_ms_per_free_mib;
        *clock = discovery.is_closed ? 0 : (clock_now() - heap->isolate->started_at) / NS_PER_MS;
    }
    return discovery;
}

static Ref *entry(const Discovery *discovery, size_t index)
{
    return &discovery->heap->work[heap_work_capacity(discovery->heap) - 1 - index];
}

bool references_offer(Discovery *discovery, Object *reference, const Class *cls)
{
    if (discovery->is_closed || !*referent_slot(reference))
        return false;
    /* A final reference that has been made pending keeps its referent for the finalizer. */
    if (cls->strength == STRENGTH_FINAL && FIELD(reference, Ref, known.reference_next))
        return false;
    if (cls->strength == STRENGTH_SOFT && discovery->soft_policy != SOFT_CLEAR &&
        (discovery->soft_policy == SOFT_KEEP ||
         FIELD(reference, int64_t, known.soft_reference_timestamp) >= discovery->stale_before))
        return false;
    *entry(discovery, discovery->count++) = heap_ref_to(discovery->heap, reference);
    return true;
}

static void store(Heap *heap, Ref *slot, Ref value)
{
    *slot = value;
    heap->cards[heap_card_of(heap, slot)] = CARD_DIRTY;
}

static void make_pending(Discovery *discovery, Object *reference, Strength strength)
{
    Heap *heap = discovery->heap;
    Ref *pending = &heap->isolate->roots[ROOT_PENDING_REFERENCES];
    store(heap, &FIELD(reference, Ref, known.reference_discovered), *pending);
    *pending = heap_ref_to(heap, reference);
    discovery->pending_strengths |= 1U << strength;
}

/* Processes the listed references of one strength, and zeroes their entries. A final reference
 * whose referent is unreachable stays listed, for the caller to revive the referent. */
static void settle(Discovery *discovery, const Tracer *tracer, Strength strength)
{
    Heap *heap = discovery->heap;
    for (size_t i = 0; i < discovery->count; i++) {
        Ref ref = *entry(discovery, i);
        Object *reference = heap_object_at(heap, ref);
        if (!ref || object_class(reference)->strength != strength)
            continue;
        Ref survivor = tracer->survivor(tracer->context, *referent_slot(reference));
        if (!survivor)
            make_pending(discovery, reference, strength);
        if (!survivor && strength == STRENGTH_FINAL) {
            store(heap, &FIELD(reference, Ref, known.reference_next), ref);
        } else {
            store(heap, referent_slot(reference), survivor);
            *entry(discovery, i) = 0;
        }
    }
}

void references_process(Discovery *discovery, const Tracer *tracer)
{
    discovery->is_closed = true;
    settle(discovery, tracer, STRENGTH_SOFT);
    settle(discovery, tracer, STRENGTH_WEAK);

    /* All unreachable objects are found before any is revived, since one may refer to another. */
    settle(discovery, tracer, STRENGTH_FINAL);
    for (size_t i = 0; i < discovery->count; i++) {
        Ref ref = *entry(discovery, i);
        Object *reference = heap_object_at(discovery->heap, ref);
        if (ref && object_class(reference)->strength == STRENGTH_FINAL)
            tracer->revive(tracer->context, referent_slot(reference));
    }
    settle(discovery, tracer, STRENGTH_PHANTOM);
}
