#include "jdk/lang/annotations.h"

#include <string.h>

#include "classes/versions.h"
#include "jdk/native.h"

/* ---- The pool. Its extension is a byte[] of entries: a tag, eight bytes and a text. ---- */

enum { TEXT_OFFSET = 1 + sizeof(uint64_t) };

static PlainConstant constant_of(const ClassFile *file, unsigned index)
{
    ConstantTag tag = constant_tag(file, index);
    bool is_number = tag >= CONSTANT_INTEGER && tag <= CONSTANT_DOUBLE;
    return (PlainConstant){tag, is_number ? constant_number(file, index) : 0,
                           tag == CONSTANT_UTF8 ? constant_utf8(file, index) : ""};
}

/* Reads the entry at *offset and steps over it. Past the last, the tag is CONSTANT_NONE. */
static PlainConstant next_entry(const Object *extension, size_t *offset)
{
    if (!extension || *offset == (size_t)array_length(extension))
        return (PlainConstant){0};
    const char *entry = ARRAY_DATA(extension, const char) + *offset;
    PlainConstant constant = {(ConstantTag)*entry, .text = entry + TEXT_OFFSET};
    memcpy(&constant.bits, entry + 1, sizeof constant.bits);
    *offset += TEXT_OFFSET + strlen(constant.text) + 1;
    return constant;
}

PlainConstant annotations_constant(const Thread *t, const Class *cls, int32_t index)
{
    if (index < cls->file->constant_count)
        return constant_of(cls->file, (unsigned)index);
    const Object *extension = versions_peek(t, cls, REVISION_CONSTANTS);
    size_t offset = 0;
    PlainConstant constant = next_entry(extension, &offset);
    while (constant.tag && index-- > cls->file->constant_count)
        constant = next_entry(extension, &offset);
    return constant;
}

static bool is_same(PlainConstant a, PlainConstant b)
{
    return a.tag == b.tag && a.bits == b.bits && strcmp(a.text, b.text) == 0;
}

/* If another thread adds an entry first, this adds nothing. */
static bool extend(Thread *t, const Class *cls, PlainConstant constant)
{
    HANDLE_SCOPE(t);
    Handle old = handle_new(t, versions_peek(t, cls, REVISION_CONSTANTS));
    size_t size = handle_get(old) ? (size_t)array_length(handle_get(old)) : 0;
    Object *longer =
        heap_alloc_primitives(t, 'B', (int64_t)(size + TEXT_OFFSET + strlen(constant.text) + 1));
    if (!longer)
        return false;
    char *at = ARRAY_DATA(longer, char);
    if (size)
        at = mempcpy(at, ARRAY_DATA(handle_get(old), char), size);
    *at = (char)constant.tag;
    stpcpy(mempcpy(at + 1, &constant.bits, sizeof constant.bits), constant.text);
    Ref *slot = &ARRAY_DATA(versions_revision(t, cls), Ref)[REVISION_CONSTANTS];
    __sync_val_compare_and_swap(slot, ref_encode(t, handle_get(old)), ref_encode(t, longer));
    ref_stored(t, slot);
    return true;
}

/* 0, which the class library refuses, if the constant is of no use here or the pool is full. */
static unsigned rebase_index(Thread *t, const Class *version, unsigned index)
{
    const Class *cls = version->original;
    PlainConstant wanted = constant_of(version->file, index);
    if (wanted.tag == CONSTANT_NONE || wanted.tag > CONSTANT_DOUBLE)
        return 0;
    for (unsigned i = 0, count = cls->file->constant_count; i < count; i++)
        if (is_same(constant_of(cls->file, (index + i) % count), wanted))
            return (index + i) % count;
    for (;;) {
        const Object *extension = versions_peek(t, cls, REVISION_CONSTANTS);
        size_t offset = 0;
        unsigned at = cls->file->constant_count;
        for (PlainConstant each; (each = next_entry(extension, &offset)).tag; at++)
            if (is_same(each, wanted))
                return at;
        if (at > UINT16_MAX || !extend(t, cls, wanted))
            return 0;
    }
}

/* ---- The attributes, of JVMS 4.7.16 to 4.7.22. Nothing has checked their structure. ---- */

typedef struct {
    Thread *t;
    const Class *version;
    uint8_t *at;
    const uint8_t *end;
} Rebasing;

static bool goes_on(const Rebasing *r)
{
    return r->at < r->end && !exception_pending(r->t);
}

static void skip(Rebasing *r, size_t size)
{
    r->at += size < (size_t)(r->end - r->at) ? size : (size_t)(r->end - r->at);
}

static unsigned take_u8(Rebasing *r)
{
    return r->at < r->end ? *r->at++ : 0;
}

static unsigned take_u16(Rebasing *r)
{
    unsigned upper = take_u8(r);
    return upper << 8 | take_u8(r);
}

static void take_index(Rebasing *r)
{
    uint8_t *place = r->at;
    unsigned index = take_u16(r);
    if (r->at - place < 2 || exception_pending(r->t))
        return;
    index = rebase_index(r->t, r->version, index);
    place[0] = (uint8_t)(index >> 8);
    place[1] = (uint8_t)index;
}

static void take_annotation(Rebasing *r);

static void take_value(Rebasing *r)
{
    if (!exception_check_c_stack(r->t))
        return;
    unsigned tag = take_u8(r);
    if (tag == '@') {
        take_annotation(r);
    } else if (tag == '[') {
        for (unsigned count = take_u16(r); count > 0 && goes_on(r); count--)
            take_value(r);
    } else {
        take_index(r);
        if (tag == 'e')
            take_index(r);
    }
}

static void take_annotation(Rebasing *r)
{
    take_index(r);
    for (unsigned count = take_u16(r); count > 0 && goes_on(r); count--) {
        take_index(r);
        take_value(r);
    }
}

/* The target and path of a type annotation outside a Code attribute. */
static void skip_target(Rebasing *r)
{
    static const uint8_t sizes[UINT8_MAX + 1] = {
        [0x00] = 1, [0x01] = 1, [0x10] = 2, [0x11] = 2, [0x12] = 2, [0x16] = 1, [0x17] = 2};
    skip(r, sizes[take_u8(r)]);
    skip(r, 2UL * take_u8(r));
}

static void take_annotations(Rebasing *r, bool have_targets)
{
    for (unsigned count = take_u16(r); count > 0 && goes_on(r); count--) {
        if (have_targets)
            skip_target(r);
        take_annotation(r);
    }
}

Object *annotations_rebase(Thread *t, const Class *version, const char *name, Bytes body)
{
    HANDLE_SCOPE(t);
    uint8_t *copy = scratch_alloc(t, body.length);
    if (!copy)
        return NULL;
    Rebasing r = {t, version, memcpy(copy, body.data, body.length), copy + body.length};
    if (strcmp(name, "AnnotationDefault") == 0) {
        take_value(&r);
    } else {
        for (unsigned count = strstr(name, "Parameter") ? take_u8(&r) : 1; count > 0; count--)
            take_annotations(&r, strstr(name, "Type") != NULL);
    }
    return exception_pending(t) ? NULL : heap_alloc_bytes(t, copy, body.length);
}
