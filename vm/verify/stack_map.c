/* Decoding the StackMapTable attribute (JVMS 4.7.4). A frame with the same locals as the one before
 * shares its array of them. */
#include <string.h>

#include "classfile/attribute.h"
#include "classfile/manners.h"
#include "verify/verifier.h"

/* The first frame type of each form. */
enum {
    SAME_LOCALS_ONE_ITEM = 64,
    RESERVED = 128,
    SAME_LOCALS_ONE_ITEM_EXTENDED = 247,
    SAME_EXTENDED = 251, /* Chop frames lie just below this, and append frames just above. */
    FULL = 255,
};

enum { ITEM_OBJECT = 7, ITEM_UNINITIALIZED = 8 };

typedef struct {
    Verifier *v;
    Bytes rest;
} Reader;

static bool reject_contents(Verifier *v, const char *fault)
{
    return verifier_fail(v, VERIFY_MALFORMED, "StackMapTable format error: %s", fault);
}

/* A table that cannot be decoded at all is a final failure: even a class of version 50 does not
 * fall back to type inference. */
static bool reject_encoding(Verifier *v, const char *fault)
{
    if (v->is_final)
        return false;
    v->is_final = true;
    v->verdict = VERIFY_OK;
    return reject_contents(v, fault);
}

static unsigned take(Reader *r, unsigned size)
{
    if (r->rest.length < size) {
        reject_encoding(r->v, "access beyond the end of attribute");
        return 0;
    }
    unsigned value = size == 1 ? *r->rest.data : read_u16(r->rest.data);
    r->rest = (Bytes){r->rest.data + size, r->rest.length - size};
    return value;
}

static Type read_type(Reader *r)
{
    static const Type plain[ITEM_OBJECT] = {
        TYPE_TOP, TYPE_INT, TYPE_FLOAT, TYPE_DOUBLE, TYPE_LONG, TYPE_NULL, TYPE_UNINITIALIZED_THIS,
    };
    Verifier *v = r->v;
    unsigned item = take(r, 1);
    if (item < ITEM_OBJECT)
        return plain[item];
    if (item == ITEM_OBJECT) {
        unsigned index = take(r, 2);
        if (constant_tag(v->file, index) == CONSTANT_CLASS)
            return type_of_class_entry(v, index);
        reject_encoding(v, "bad class index");
    } else if (item == ITEM_UNINITIALIZED) {
        unsigned bci = take(r, 2);
        if (is_instruction(v, bci) && v->method.code[bci] == OP_new)
            return type_make(KIND_UNINITIALIZED, bci);
        reject_contents(v, "bad offset for Uninitialized");
    } else {
        reject_encoding(v, "bad verification type");
    }
    return TYPE_TOP;
}

/* Replaces a list of slots with a copy that has count more values at its end. */
static bool append_types(Reader *r, Type **slots, unsigned *length, unsigned count, unsigned limit)
{
    Verifier *v = r->v;
    Type *types = verifier_alloc(v, &v->method_memory, *length + 2 * (size_t)count, sizeof *types);
    if (!types)
        return false;
    if (*length)
        memcpy(types, *slots, *length * sizeof *types);
    *slots = types;
    for (; count && !v->is_final; count--) {
        Type type = types[(*length)++] = read_type(r);
        if (type_is_wide(type))
            types[(*length)++] = type + 1;
    }
    return *length <= limit ? verifier_ok(v) : reject_contents(v, "bad type array size");
}

static bool chop_locals(Verifier *v, TypeFrame *frame, unsigned count)
{
    for (; count; count--) {
        if (frame->local_count == 0)
            return reject_contents(v, "bad type array size");
        frame->local_count -= 1 + type_is_high(frame->locals[frame->local_count - 1]);
    }
    return true;
}

static bool read_locals(Reader *r, TypeFrame *frame, unsigned form)
{
    Verifier *v = r->v;
    if (form == FULL)
        frame->local_count = 0;
    if (form < SAME_EXTENDED)
        chop_locals(v, frame, SAME_EXTENDED - form);
    else
        append_types(r, &frame->locals, &frame->local_count,
                     form == FULL ? take(r, 2) : form - SAME_EXTENDED, v->method.max_locals);
    if (!verifier_spend(v, frame->local_count))
        return false;

    frame->flags = 0;
    for (size_t i = 0; i < frame->local_count; i++)
        if (frame->locals[i] == TYPE_UNINITIALIZED_THIS)
            frame->flags = FRAME_THIS_UNINITIALIZED;
    return true;
}

/* Reads the next entry, which changes `frame` into the next frame, and returns its offset delta. */
static unsigned read_frame(Reader *r, TypeFrame *frame)
{
    unsigned form = take(r, 1);
    unsigned delta = form < RESERVED ? form % SAME_LOCALS_ONE_ITEM : take(r, 2);
    unsigned items = 0;
    if (form >= RESERVED && form < SAME_LOCALS_ONE_ITEM_EXTENDED)
        reject_encoding(r->v, "reserved frame type");
    else if (form >= SAME_LOCALS_ONE_ITEM && form <= SAME_LOCALS_ONE_ITEM_EXTENDED)
        items = 1;
    else if (form >= RESERVED && form != SAME_EXTENDED && read_locals(r, frame, form) &&
             form == FULL)
        items = take(r, 2);

    frame->depth = 0;
    if (items)
        append_types(r, &frame->stack, &frame->depth, items, r->v->method.max_stack);
    return delta;
}

static bool read_frames(Reader *r, const TypeFrame **by_offset)
{
    Verifier *v = r->v;
    TypeFrame frame;
    if (!frame_save(v, &v->frame, &frame))
        return false;
    unsigned next_offset = 0;
    unsigned count = take(r, 2);
    if (!count && java_manners[COUNTS_STACK_MAP_FRAMES])
        return verifier_ok(v);
    for (; count; count--) {
        if (!r->rest.length && java_manners[COUNTS_STACK_MAP_FRAMES])
            return reject_encoding(v, "wrong attribute size");
        unsigned offset = next_offset + read_frame(r, &frame);
        TypeFrame *kept = verifier_alloc(v, &v->method_memory, 1, sizeof *kept);
        if (!kept)
            return false;
        if (!is_instruction(v, offset))
            return verifier_reject(v, "StackMapTable error: bad offset");
        *kept = frame;
        by_offset[offset] = kept;
        v->bci = offset;
        next_offset = offset + 1;
    }
    return r->rest.length == 0 ? verifier_ok(v) : reject_encoding(v, "wrong attribute size");
}

const TypeFrame **read_stack_map(Verifier *v)
{
    const MethodInfo *method = &v->method;
    const TypeFrame **by_offset =
        verifier_alloc(v, &v->method_memory, method->code_length, sizeof *by_offset);
    Reader reader = {v, attribute_find(v->file, method->code_attributes, "StackMapTable")};
    if (!by_offset || (reader.rest.length && !read_frames(&reader, by_offset)))
        return NULL;
    return by_offset;
}
