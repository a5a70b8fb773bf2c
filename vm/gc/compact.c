/* The full collection. Marking sets a bit for every word of a live object, so an object's new place
 * is its card's entry in heap->destinations plus the marked words before the object in that card.
 * Headers need no forwarding address, and one pass both moves objects and updates their references
 * (Kermany and Petrank's Compressor). */
#include <string.h>
#include <sys/param.h>

#include "classes/unload.h"
#include "gc/collectors.h"
#include "gc/inherited.h"
#include "gc/roots.h"
#include "interp/compiled.h"
#include "interp/interpreter.h"
#include "os/clock.h"
#include "runtime/frames.h"
#include "runtime/isolate.h"
#include "runtime/threads/mount.h"

enum { REGIONS = 3 };
_Static_assert(WORDS_PER_CARD == 64, "a card's marks fill one word");

typedef struct {
    Heap *heap;
    Ref image_end; /* Null and the image lie below this. */
    size_t depth;
    Discovery discovery;
    int64_t began_at;
} Compactor;

static inline bool is_marked(const Compactor *c, Ref ref)
{
    return ref < c->image_end || (c->heap->marks[ref / WORDS_PER_CARD] >> ref % WORDS_PER_CARD & 1);
}

static inline void mark_slot(void *context, Ref *slot)
{
    Compactor *c = context;
    if (is_marked(c, *slot))
        return;
    c->heap->marks[*slot / WORDS_PER_CARD] |= UINT64_C(1) << *slot % WORDS_PER_CARD;
    c->heap->work[c->depth++] = *slot;
}

static void mark_class(Compactor *c, uint32_t id)
{
    mark_slot(c, class_state_slot(c->heap->base, id));
}

/* Frames keep their classes loaded, and the constants of their code alive. */
static void mark_frames(Compactor *c, FrameIterator it)
{
    while (frames_next(&it)) {
        mark_class(c, it.method->holder_id);
        const void *machine_frame = frames_machine_frame(&it);
        if (!machine_frame)
            continue;
        if (!it.frame)
            compiled_meet_frozen(machine_frame, c->began_at);
        const Class *const *named = NULL;
        for (size_t i = compiled_frame_classes(machine_frame, &named); i-- > 0;)
            mark_class(c, named[i]->id);
        compiled_visit_frame_held(machine_frame, c->heap->base, mark_slot, c);
    }
}

static void mark_chunk(Compactor *c, Object *chunk)
{
    Mount view = {.thread = c->heap->isolate->pause.holder, .chunk = {&chunk}};
    mark_frames(c, frames_of_frozen(&view));
}

static inline void scan(Compactor *c, Ref ref)
{
    Object *object = heap_object_at(c->heap, ref);
    const Class *cls = object_class(object);
    heap_set_marks(c->heap, ref, object_size_as(object, cls) / OBJECT_ALIGNMENT);
    if (cls->owner_id)
        mark_class(c, cls->owner_id);
    if (cls == known.chunk)
        mark_chunk(c, object);
    object_visit(object, cls, mark_slot, c);
    if (cls->layout == LAYOUT_REFERENCE && !is_marked(c, *referent_slot(object)) &&
        !references_offer(&c->discovery, object, cls))
        mark_slot(c, referent_slot(object));
}

/* Each object waits in a short queue while it is fetched into the cache. */
static void drain(Compactor *c)
{
    enum { AHEAD = 16, USUAL_BYTES = 56 };
    Ref queue[AHEAD];
    for (size_t first = 0, end = 0; first < end || c->depth; first++) {
        for (; c->depth && end - first < AHEAD; end++) {
            queue[end % AHEAD] = c->heap->work[--c->depth];
            const char *start = (const char *)heap_object_at(c->heap, queue[end % AHEAD]);
            __builtin_prefetch(start);
            __builtin_prefetch(start + USUAL_BYTES);
        }
        scan(c, queue[first % AHEAD]);
    }
}

static Ref survivor_of(void *context, Ref ref)
{
    return is_marked(context, ref) ? ref : 0;
}

static void revive(void *context, Ref *slot)
{
    mark_slot(context, slot);
    drain(context);
}

static void change_image_cards(Heap *heap, uint8_t from, uint8_t to)
{
    uint8_t *end = heap->cards + heap_card_of(heap, heap_old_home(heap));
    for (uint8_t *card = heap->cards; (card = memchr(card, from, (size_t)(end - card))); card++)
        *card = to;
}

static void mark(Compactor *c)
{
    Heap *heap = c->heap;
    const Isolate *isolate = heap->isolate;
    roots_visit(heap, mark_slot, c);
    roots_visit_cards(heap, heap->image, false, mark_slot, c);
    for (uint32_t i = 0; i < isolate->classes.list.count; i++)
        if (isolate_is_template(isolate) || isolate->options->keeps_classes ||
            !class_table[isolate->classes.list.ids[i]]->owner_id)
            mark_class(c, isolate->classes.list.ids[i]);
    EACH_THREAD (thread, isolate)
        mark_frames(c, frames_until(thread, NULL));
    drain(c);
    references_process(&c->discovery, &(Tracer){survivor_of, revive, c});
}

static size_t first_card(const Heap *heap, Region region)
{
    return heap_card_of(heap, region.start);
}

static size_t card_count(Region region)
{
    return align_up(region_used(region), CARD_BYTES) / CARD_BYTES;
}

static char *plan(Heap *heap, const Region *regions, const char *destination)
{
    Ref next = heap_ref_to(heap, destination);
    for (const Region *region = regions; region < regions + REGIONS; region++) {
        size_t card = first_card(heap, *region);
        for (size_t end = card + card_count(*region); card < end; card++) {
            if (!heap->marks[card])
                continue;
            heap->destinations[card] = next;
            next += (Ref)__builtin_popcountll(heap->marks[card]);
        }
    }
    return (char *)heap_object_at(heap, next);
}

static inline Ref forward(const Compactor *c, Ref ref)
{
    if (ref < c->image_end)
        return ref;
    uint64_t before = c->heap->marks[ref / WORDS_PER_CARD] & ~(UINT64_MAX << ref % WORDS_PER_CARD);
    return c->heap->destinations[ref / WORDS_PER_CARD] + (Ref)__builtin_popcountll(before);
}

/* Writes a slot only if its value changes, since a write to a page of the image would copy it. */
static inline void update_slot(void *context, Ref *slot)
{
    Ref moved = forward(context, *slot);
    if (moved != *slot)
        *slot = moved;
}

static Ref forward_if_live(void *context, Ref ref)
{
    return is_marked(context, ref) ? forward(context, ref) : 0;
}

static void move_region(Compactor *c, Region region)
{
    Heap *heap = c->heap;
    size_t end = heap_ref_to(heap, region.top);
    for (size_t ref = heap_ref_to(heap, region.start); ref < end;) {
        uint64_t ahead = heap->marks[ref / WORDS_PER_CARD] >> ref % WORDS_PER_CARD;
        if (!ahead) {
            ref = align_up(ref + 1, WORDS_PER_CARD);
            continue;
        }
        ref += (size_t)__builtin_ctzll(ahead);
        Object *object = heap_object_at(heap, (Ref)ref);
        const Class *cls = object_class(object);
        size_t size = object_size_as(object, cls);
        object_visit(object, cls, update_slot, c);
        if (cls->layout == LAYOUT_REFERENCE)
            update_slot(c, referent_slot(object));

        Object *moved = heap_object_at(heap, forward(c, (Ref)ref));
        if (moved != object)
            memmove(moved, object, size);
        heap_note_start(heap, (char *)moved, size);
        ref += size / OBJECT_ALIGNMENT;
    }
}

static void update_roots(Compactor *c)
{
    Heap *heap = c->heap;
    const Isolate *isolate = heap->isolate;
    roots_visit(heap, update_slot, c);
    roots_visit_cards(heap, heap->image, false, update_slot, c);
    roots_sweep_weak(heap, forward_if_live, c, false);
    compiled_sweep_held(isolate, heap->base, forward_if_live, c);
    for (uint32_t i = 0; i < isolate->classes.list.count; i++)
        update_slot(c, class_state_slot(heap->base, isolate->classes.list.ids[i]));
    EACH_THREAD (thread, isolate)
        interpreter_relink(thread);
}

static void clear_tables(Heap *heap, const Region *regions)
{
    for (const Region *region = regions; region < regions + REGIONS; region++) {
        size_t card = first_card(heap, *region);
        size_t count = card_count(*region);
        heap_discard(heap->cards + card, count);
        heap_discard(heap->marks + card, count * sizeof *heap->marks);
        heap_discard(heap->destinations + card, count * sizeof *heap->destinations);
    }
    heap_discard(heap->work, heap_work_capacity(heap) * sizeof *heap->work);
}

CollectionOutcome compact(Heap *heap, SoftPolicy soft_policy)
{
    Compactor c = {heap, heap_ref_to(heap, heap->image.top), 0, references_begin(heap, soft_policy),
                   clock_now()};
    change_image_cards(heap, CARD_OUTWARD, CARD_DIRTY);
    mark(&c);
    uint64_t unloaded = unload_dead_classes(heap->isolate, heap->base, survivor_of, &c);
    if (unloaded)
        compiled_classes_unloaded(heap->isolate, heap->base, c.began_at);

    if (heap->inherited_end) { /* Pinning marks the places of dead objects too. */
        roots_sweep_weak(heap, survivor_of, &c, false);
        compiled_sweep_held(heap->isolate, heap->base, survivor_of, &c);
    }
    inherited_pin(heap, soft_policy == SOFT_CLEAR || heap->isolate->pause.is_survey);
    const Region regions[REGIONS] = {heap->old, heap->survivors, heap->eden};
    Region old = {heap->spare_old ? heap->spare_old : heap->old.start, NULL};
    old.top = plan(heap, regions, old.start);
    update_roots(&c);
    for (size_t i = 0; i < REGIONS; i++)
        move_region(&c, regions[i]);
    clear_tables(heap, regions);
    change_image_cards(heap, CARD_DIRTY, CARD_OUTWARD);

    /* Allocation relies on the old region being zero above its top. */
    char *vacated = heap->spare_old ? heap->old.start : old.top;
    Paged *paged = &heap->isolate->rest.heap;
    paged_cut(paged, (size_t)(vacated - paged->start));
    inherited_cut(heap, vacated);
    vacated = MAX(vacated, heap_paged_end(heap));
    if (vacated < heap->old.top)
        heap_discard(vacated, (size_t)(heap->old.top - vacated));
    if (heap->spare_old)
        heap->spare_old = heap->old.start;
    Region no_survivors = {heap->survivors.start, heap->survivors.start};
    return (CollectionOutcome){old, no_survivors, c.discovery.pending_strengths, unloaded};
}
