/* Reading machine frames as the interpreter's, for a snapshot; see interp/plain_frames.h. */
#include "interp/compiled.h"

#include "interp/code.h"
#include "jit/deoptimize.h"

#include <stdlib.h>

typedef struct {
    const FramePc *frame;
    FrameSink *sink;
    const Ref *objects; /* The virtual ones, in their order. */
} Flattening;

static void copy_values(const Flattening *f, const ValueLocation *each, char *to, size_t scale)
{
    for (; each->width != WIDTH_END; each++) {
        uint64_t bits =
            each->place == IN_VIRTUAL ? f->objects[each->index] : location_read(f->frame, *each);
        memcpy(to + each->target * scale, &bits, 1U << each->width);
    }
}

static bool make_objects(const Flattening *f, const ValueLocation *first, Ref *objects)
{
    Ref *object = objects;
    for (const ValueLocation *each = first; each->width != WIDTH_END; each = locations_skip(each)) {
        uint64_t shape = location_read(f->frame, *each);
        if (!(*object++ = f->sink->allocate(f->sink, class_table[(uint32_t)shape],
                                            (uint32_t)(shape >> 32))))
            return false;
    }
    for (const ValueLocation *each = first; objects < object; each = locations_skip(each))
        copy_values(f, each + 1, f->sink->find(f->sink, *objects++), 1);
    return true;
}

static bool take_scope(const Flattening *f, const Method *method, uint32_t position,
                       const ValueLocation *values, bool is_calling)
{
    const Instruction *at = &method->code->instructions[position];
    if (is_calling && instruction_info(at)->family != FAMILY_INVOKE)
        return false;
    Slot *slots = calloc(method->frame_slots, sizeof *slots);
    if (!slots)
        return false;
    copy_values(f, values, (char *)slots, sizeof *slots);
    f->sink->take(f->sink,
                  &(PlainFrame){method, position, is_calling ? at->b : method->frame_slots, slots});
    free(slots);
    return true;
}

static bool flatten(const FramePc *frame, bool is_calling, FrameSink *sink)
{
    const Compiled *code = frame_code(frame);
    const CodeSite *site = frame_site(frame);
    if (!site->locations || site->allocates)
        return false;
    const ValueLocation *values = &code->locations[site->locations];
    const ValueLocation *virtuals = locations_skip(values);
    for (uint32_t scope = site->scope; scope; scope = code->scopes[scope].parent)
        virtuals = locations_skip(virtuals);
    Ref objects[MAX_LOCATION_INDEX + 1];
    Flattening f = {frame, sink, objects};
    bool ok = make_objects(&f, virtuals, objects);
    for (uint32_t scope = site->scope, position = site->position; ok; is_calling = true) {
        const Scope *own = &code->scopes[scope];
        ok = take_scope(&f, own->data->method, position, values, is_calling);
        if (!scope)
            break;
        values = locations_skip(values);
        position = own->call_position;
        scope = own->parent;
    }
    return ok;
}

bool compiled_flatten_run(const Frame *frame, bool is_innermost, FrameSink *sink)
{
    for (const FramePc *each = frame->compiled; *each != stub_entered; each = frame_caller(each))
        if (!flatten(each, !is_innermost || each != frame->compiled, sink))
            return false;
    return true;
}

bool compiled_flatten_frozen(const void *machine_frame, const Ref *refs, FrameSink *sink)
{
    const Compiled *code = frame_code(machine_frame);
    size_t size = compiled_frame_extent(machine_frame).words * sizeof(FramePc);
    FramePc *frame = malloc(size);
    if (!frame)
        return false;
    memcpy(frame, machine_frame, size);
    EACH_MAPPED (word, code->maps + frame_site(frame)->map, code->frame_words)
        *frame_word(frame, word) = *refs++;
    bool ok = flatten(frame, true, sink);
    free(frame);
    return ok;
}
