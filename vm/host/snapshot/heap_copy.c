/* Writing a snapshot's heap. */
#include "host/snapshot/heap_image.h"

#include "base/container.h"
#include "base/vector.h"
#include "classes/resolve.h"
#include "classes/slots.h"
#include "gc/heap.h"
#include "host/snapshot/memory.h"
#include "host/snapshot/renewal.h"
#include "host/snapshot/stacks.h"
#include "interp/chunk.h"
#include "interp/code.h"
#include "os/pages.h"
#include "runtime/class_state.h"

/* ---- Growing ---- */

static char *find(const SnapshotDraft *draft, Ref ref)
{
    return draft_part(draft, PART_HEAP)->data + ((size_t)ref << REF_SHIFT) - PAGE_BYTES;
}

static Ref allocate(const SnapshotDraft *draft, const Class *cls, uint32_t length)
{
    OutBytes *heap = draft_part(draft, PART_HEAP);
    size_t offset = heap->size;
    Object *object =
        out_bytes_claim(heap, class_is_array(cls) ? array_size(cls, length) : cls->instance_size);
    if (!object)
        return 0;
    object->class_id = cls->id;
    if (class_is_array(cls))
        FIELD(object, uint32_t, ARRAY_LENGTH_OFFSET) = length;
    return (Ref)((PAGE_BYTES + offset) >> REF_SHIFT);
}

static Ref allocate_for_sink(FrameSink *sink, const Class *cls, uint32_t length)
{
    return allocate(CONTAINER_OF(sink, CopySink, frames)->draft, cls, length);
}

static char *find_for_sink(FrameSink *sink, Ref object)
{
    return find(CONTAINER_OF(sink, CopySink, frames)->draft, object);
}

CopySink heap_copy_sink(SnapshotDraft *draft)
{
    return (CopySink){{NULL, allocate_for_sink, find_for_sink}, draft};
}

void heap_copy_begin(SnapshotDraft *draft)
{
    HeapContents contents = heap_contents(draft->thread->isolate->heap);
    out_bytes_add(draft_part(draft, PART_HEAP), contents.start,
                  align_up(contents.image_size, PAGE_BYTES) + contents.old_size);
}

static void add_relocation(SnapshotDraft *draft, size_t offset, const Class *cls,
                           const Method *method)
{
    Relocation relocation = {offset, method != NULL, manifest_number(&draft->manifest, cls),
                             method ? method->index : 0};
    out_bytes_add(draft_part(draft, PART_RELOCATIONS), &relocation, sizeof relocation);
}

/* ---- Chunks get new arrays, with interpreted frames only ---- */

typedef struct {
    CopySink sink;
    OutBytes words;
    OutBytes refs;
} ChunkSink;

static void freeze(FrameSink *frames, const PlainFrame *frame)
{
    ChunkSink *sink = CONTAINER_OF(frames, ChunkSink, sink.frames);
    FrozenFrame *frozen =
        out_bytes_claim(&sink->words, frozen_words(frame->slot_count) * sizeof(uint64_t));
    if (!frozen)
        return;
    *frozen = (FrozenFrame){(uintptr_t)frame->method | FROZEN_INTERPRETED, frame->position,
                            (uint16_t)frame->slot_count, 0};
    memcpy(frozen->slots, frame->slots, frame->slot_count * sizeof(Slot));
    EACH_MAPPED (slot, code_map(frame->method->code, frame->position), frame->slot_count) {
        out_bytes_add(&sink->refs, &frame->slots[slot], sizeof(Ref));
        frozen->ref_count++;
    }
}

typedef struct {
    SnapshotDraft *draft;
    size_t slots_offset;
} FrozenSlots;

static void add_frozen_address(void *context, uint32_t slot, uint64_t address)
{
    const FrozenSlots *slots = context;
    renewal_add_address(slots->draft, PAGE_BYTES + slots->slots_offset + slot * sizeof(Slot),
                        address);
}

static void describe_frozen(SnapshotDraft *draft, uint64_t *words, size_t count)
{
    for (uint64_t *at = words; at < words + count;
         at += frozen_words(((FrozenFrame *)at)->slot_count)) {
        FrozenFrame *frozen = (FrozenFrame *)at;
        PlainFrame frame = {frozen_method(frozen), frozen->position, frozen->slot_count,
                            frozen->slots};
        size_t offset = (size_t)((char *)at - draft_part(draft, PART_HEAP)->data);
        stacks_need_method(draft, frame.method);
        add_relocation(draft, offset, frame.method->holder, frame.method);
        memory_find_in_frame(draft, &frame, add_frozen_address,
                             &(FrozenSlots){draft, offset + offsetof(FrozenFrame, slots)});
        frozen->method = FROZEN_INTERPRETED;
    }
}

static bool rewrite_chunk(SnapshotDraft *draft, Ref ref)
{
    ChunkSink sink = {.sink = heap_copy_sink(draft)};
    sink.sink.frames.take = freeze;
    bool ok =
        plain_frames_of_chunk(draft->thread, ref_decode(draft->thread, ref), &sink.sink.frames) &&
        !sink.words.has_failed && !sink.refs.has_failed;
    Extent used = {(uint32_t)(sink.words.size / sizeof(uint64_t)),
                   (uint32_t)(sink.refs.size / sizeof(Ref))};
    Ref words = ok ? allocate(draft, primitive_class('J')->array_class, used.words) : 0;
    Ref refs = words ? allocate(draft, known.object_array, used.refs) : 0;
    if (refs && used.words)
        describe_frozen(
            draft,
            memcpy(ARRAY_DATA(find(draft, words), uint64_t), sink.words.data, sink.words.size),
            used.words);
    if (refs && used.refs)
        memcpy(ARRAY_DATA(find(draft, refs), Ref), sink.refs.data, sink.refs.size);
    char *chunk = find(draft, ref);
    FIELD(chunk, Ref, known.chunk_words) = words;
    FIELD(chunk, Ref, known.chunk_refs) = refs;
    FIELD(chunk, uint32_t, known.chunk_word_count) = used.words;
    FIELD(chunk, uint32_t, known.chunk_ref_count) = used.refs;
    FIELD(chunk, FreshRun, known.chunk_fresh) = (FreshRun){0};
    FIELD(chunk, Ref, known.chunk_link) = 0;
    out_bytes_free(&sink.words);
    out_bytes_free(&sink.refs);
    return refs ||
           obstruct_for_now(draft->obstacle, "the frames of a virtual thread cannot be read");
}

/* ---- What objects hold of this process ---- */

typedef struct {
    uint32_t offset;
    bool is_named_address; /* And the JDK's. It may also hold one that has been freed. */
    Sightings sightings;
} LongField;

/* What there is to do for each instance of a class. */
typedef struct {
    bool is_made;
    uint32_t long_count;
    uint32_t first_long; /* In Copyist.longs. */
    Transcription *transcribe;
} ClassPlan;

typedef struct {
    Scribe scribe;
    Thread view;
    SnapshotDraft *draft;
    ClassPlan *plans; /* By id. */
    LongField *longs;
    Sightings in_arrays;
    uint32_t long_count;
    uint32_t long_capacity;
} Copyist;

static size_t offset_from_base(const Copyist *copyist, const void *place)
{
    return (size_t)((const char *)place - copyist->view.heap_base);
}

static void note_class_id(Scribe *scribe, const uint32_t *place)
{
    const Copyist *copyist = CONTAINER_OF(scribe, Copyist, scribe);
    add_relocation(copyist->draft, offset_from_base(copyist, place) - PAGE_BYTES,
                   class_table[*place & NUMBER_MASK], NULL);
}

static void note_renewal(Scribe *scribe, const void *place, size_t size, Renewal renewal)
{
    const Copyist *copyist = CONTAINER_OF(scribe, Copyist, scribe);
    renewal_add(copyist->draft, offset_from_base(copyist, place), size, renewal);
}

static bool is_address(const Scribe *scribe, uint64_t value)
{
    return memory_is_address(&CONTAINER_OF(scribe, const Copyist, scribe)->draft->ranges, value);
}

static void note_if_address(Copyist *copyist, const uint64_t *place, Sightings *sightings)
{
    if (memory_sight(&copyist->draft->ranges, *place, sightings))
        renewal_add_address(copyist->draft, offset_from_base(copyist, place), *place);
    if (memory_is_in_doubt(*sightings))
        copyist->scribe.obstacle = DOUBTFUL_NUMBER;
}

static const ClassPlan *plan_of(Copyist *copyist, const Class *cls)
{
    ClassPlan *plan = &copyist->plans[cls->id];
    if (plan->is_made)
        return plan;
    *plan = (ClassPlan){true, 0, copyist->long_count, library_instance_transcription(cls)};
    for (const Class *each = cls; each; each = each->super) {
        for (uint32_t i = 0; i < each->field_count; i++) {
            if (each->fields[i].kind != 'J' || (each->fields[i].flags & ACC_STATIC))
                continue;
            if (VECTOR_RESERVE(copyist->longs, copyist->long_capacity, copyist->long_count + 1))
                copyist->longs[copyist->long_count++] =
                    (LongField){each->fields[i].offset,
                                .is_named_address = strcasestr(each->fields[i].name, "address") &&
                                                    (each->traits & CLASS_IN_IMAGE)};
            else
                copyist->scribe.obstacle = NO_MEMORY_FOR_SNAPSHOT;
        }
    }
    plan->long_count = copyist->long_count - plan->first_long;
    return plan;
}

static void transcribe(Copyist *copyist, Object *object, const Class *cls)
{
    if (cls == known.class_state) {
        const Class *holder = class_table[((ClassState *)object)->class_id];
        Transcription *of_state = library_state_transcription(holder);
        if (of_state)
            of_state(&copyist->scribe, object);
        for (uint32_t i = 0; i < holder->field_count; i++)
            if (holder->fields[i].kind == 'J' && (holder->fields[i].flags & ACC_STATIC))
                note_if_address(copyist, &FIELD(object, uint64_t, holder->fields[i].offset),
                                &(Sightings){0});
    } else if (cls->component == primitive_class('J')) {
        for (int32_t i = 0; i < array_length(object); i++)
            note_if_address(copyist, &ARRAY_DATA(object, uint64_t)[i], &copyist->in_arrays);
    } else if (!class_is_array(cls)) {
        const ClassPlan *plan = plan_of(copyist, cls);
        if (plan->transcribe)
            plan->transcribe(&copyist->scribe, object);
        for (uint32_t i = 0; i < plan->long_count; i++) {
            LongField *field = &copyist->longs[plan->first_long + i];
            note_if_address(copyist, &FIELD(object, uint64_t, field->offset),
                            field->is_named_address ? &(Sightings){0} : &field->sightings);
        }
    }
}

/* ---- Numbers for ids ---- */

typedef struct {
    Manifest *manifest;
    Link *links;
} LinkSaving;

static uint64_t number_of_id(Manifest *manifest, uint64_t id)
{
    return manifest_number(manifest, class_table[id]);
}

static void save_link(void *context, uint32_t index, ConstantTag tag, bool is_static)
{
    const LinkSaving *saving = context;
    Manifest *manifest = saving->manifest;
    Link link = saving->links[index];
    InterfaceLink parts = {link.bits};
    SavedLinkKind kind = SAVED_AS_IT_IS;
    if (!link.bits ||
        (tag == CONSTANT_FIELDREF ? !is_static
                                  : tag != CONSTANT_CLASS && (link.bits & LINK_VTABLE)))
        return;
    if (tag == CONSTANT_CLASS) {
        kind = SAVED_CLASS;
        link.bits = manifest_number(manifest, link.cls);
    } else if (tag == CONSTANT_FIELDREF) {
        kind = SAVED_HOLDER_AND_OFFSET;
        link.bits = number_of_id(manifest, link.bits >> 32) << 32 | (uint32_t)link.bits;
    } else if (link.bits & LINK_INTERFACE) {
        kind = SAVED_INDEX_NAMED_AND_HOLDER;
        link.bits = ((uint64_t)parts.index << NUMBER_BITS | number_of_id(manifest, parts.named_id))
                        << NUMBER_BITS |
                    number_of_id(manifest, parts.holder_id);
    } else {
        kind = SAVED_INDEX_AND_HOLDER;
        link.bits = (uint64_t)link.method->index << NUMBER_BITS |
                    manifest_number(manifest, link.method->holder);
    }
    saving->links[index].bits = (uint64_t)kind << SAVED_LINK_SHIFT | link.bits;
}

static void number_object(Manifest *manifest, Object *object, const Class *cls)
{
    object->class_id = manifest_number(manifest, cls);
    if (cls != known.class_state)
        return;
    ClassState *state = (ClassState *)object;
    const Class *holder = class_table[state->class_id];
    state->class_id = manifest_number(manifest, holder);
    state->record = 0;
    if (holder->file && !holder->shared_links)
        slots_visit_links(holder, save_link,
                          &(LinkSaving){manifest, &FIELD(state, Link, holder->links_offset)});
}

/* The objects that are added meanwhile are met too. */
#define EACH_OFFSET(offset, size, draft)                                                          \
    for (size_t image_end = heap_contents((draft)->thread->isolate->heap).image_size, offset = 0, \
                size = 0;                                                                         \
         ((offset) = (offset) == image_end ? align_up(offset, PAGE_BYTES) : (offset)) <           \
             draft_part(draft, PART_HEAP)->size &&                                                \
         ((size) = heap_object_size((Object *)(draft_part(draft, PART_HEAP)->data + (offset))));  \
         (offset) += (size))

bool heap_copy_finish(SnapshotDraft *draft)
{
    const OutBytes *heap = draft_part(draft, PART_HEAP);
    Copyist copyist = {.view.isolate = draft->thread->isolate,
                       .draft = draft,
                       .plans = calloc(draft->manifest.id_limit + 1UL, sizeof(ClassPlan))};
    copyist.scribe = (Scribe){&copyist.view, note_class_id, note_renewal, is_address,
                              copyist.plans && !heap->has_failed ? NULL : NO_MEMORY_FOR_SNAPSHOT};
    bool ok = true;
    EACH_OFFSET (offset, size, draft) {
        if (!ok || !copyist.plans || copyist.scribe.obstacle)
            break;
        const Class *cls = object_class((Object *)(heap->data + offset));
        ok = cls != known.chunk || rewrite_chunk(draft, (Ref)((PAGE_BYTES + offset) >> REF_SHIFT));
        copyist.view.heap_base = (char *)((uintptr_t)heap->data - PAGE_BYTES);
        transcribe(&copyist, (Object *)(heap->data + offset), cls);
    }
    free(copyist.plans);
    free(copyist.longs);
    if (!ok || copyist.scribe.obstacle)
        return ok && obstruct(draft->obstacle, "%s", copyist.scribe.obstacle);
    EACH_OFFSET (offset, size, draft) {
        number_object(&draft->manifest, (Object *)(heap->data + offset),
                      object_class((Object *)(heap->data + offset)));
        if (offset <= heap->size / 2)
            draft->heap_middle = offset;
    }
    return true;
}
