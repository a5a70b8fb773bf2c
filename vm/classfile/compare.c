#include "classfile/compare.h"

#include <stdlib.h>
#include <string.h>

#include "classfile/attribute.h"
#include "classfile/opcode.h"

/* Dynamic constants may name one another in a circle, so a comparison has only so many steps. */
enum { MAX_STEPS = 256, LOCAL_VARIABLE_BYTES = 10 };

typedef struct {
    const ClassFile *old;
    const ClassFile *fresh;
} FilePair;

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_bytes(Bytes a, Bytes b)
{
    return a.length == b.length && (!a.length || memcmp(a.data, b.data, a.length) == 0);
}

/* ---- Constants ---- */

static bool same_within(FilePair files, unsigned a, unsigned b, int *steps);

static bool same_bootstrap(FilePair files, unsigned a, unsigned b, int *steps)
{
    const uint8_t *old = files.old->bootstrap_methods[a];
    const uint8_t *fresh = files.fresh->bootstrap_methods[b];
    size_t count = read_u16(old + 2);
    bool same =
        count == read_u16(fresh + 2) && same_within(files, read_u16(old), read_u16(fresh), steps);
    for (size_t i = 0; same && i < count; i++)
        same = same_within(files, read_u16(old + 4 + 2 * i), read_u16(fresh + 4 + 2 * i), steps);
    return same;
}

static bool same_within(FilePair files, unsigned a, unsigned b, int *steps)
{
    ConstantTag tag = constant_tag(files.old, a);
    if (tag != constant_tag(files.fresh, b) || --*steps < 0)
        return false;
    if (tag == CONSTANT_NONE)
        return a == b;
    if (tag == CONSTANT_UTF8)
        return same_text(constant_utf8(files.old, a), constant_utf8(files.fresh, b));
    Constant old = files.old->constants[a];
    Constant fresh = files.fresh->constants[b];
    switch (tag) {
    case CONSTANT_INTEGER:
    case CONSTANT_FLOAT:
    case CONSTANT_LONG:
    case CONSTANT_DOUBLE:
        return constant_number(files.old, a) == constant_number(files.fresh, b);
    case CONSTANT_CLASS:
    case CONSTANT_STRING:
    case CONSTANT_METHOD_TYPE:
        return same_within(files, old.first, fresh.first, steps);
    case CONSTANT_METHOD_HANDLE:
        return old.first == fresh.first && same_within(files, old.second, fresh.second, steps);
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC:
        return same_bootstrap(files, old.first, fresh.first, steps) &&
               same_within(files, old.second, fresh.second, steps);
    default:
        return same_within(files, old.first, fresh.first, steps) &&
               same_within(files, old.second, fresh.second, steps);
    }
}

static bool same_constant(FilePair files, unsigned a, unsigned b)
{
    return same_within(files, a, b, &(int){MAX_STEPS});
}

static bool same_constant_at(FilePair files, const uint8_t *a, const uint8_t *b)
{
    return same_constant(files, read_u16(a), read_u16(b));
}

/* ---- Methods ---- */

static bool same_instructions(FilePair files, const MethodInfo *old, const MethodInfo *fresh)
{
    for (unsigned bci = 0, length = 0; bci < old->code_length; bci += length) {
        const uint8_t *a = old->code + bci;
        const uint8_t *b = fresh->code + bci;
        if (!(length = opcode_length(old->code, old->code_length, bci)) || *a != *b)
            return false;
        unsigned rest = *a == OP_ldc ? 2 : opcode_info[*a].flags & OPF_POOL ? 3 : 1;
        if ((rest == 2 && !same_constant(files, a[1], b[1])) ||
            (rest == 3 && !same_constant_at(files, a + 1, b + 1)) ||
            memcmp(a + rest, b + rest, length - rest) != 0)
            return false;
    }
    return true;
}

static bool same_handlers(FilePair files, const MethodInfo *old, const MethodInfo *fresh)
{
    bool same = old->handler_count == fresh->handler_count;
    for (size_t i = 0; same && i < old->handler_count; i++) {
        ExceptionHandler a = method_info_handler(old, i);
        ExceptionHandler b = method_info_handler(fresh, i);
        same = a.start == b.start && a.end == b.end && a.target == b.target &&
               same_constant(files, a.catch_type, b.catch_type);
    }
    return same;
}

static bool same_lines(__attribute__((unused)) FilePair files, Bytes old, Bytes fresh)
{
    return same_bytes(old, fresh);
}

/* Each entry has a range, a name, a descriptor and a slot. */
static bool same_locals(FilePair files, Bytes old, Bytes fresh)
{
    bool same = old.length == fresh.length;
    for (size_t at = 2; same && at < old.length; at += LOCAL_VARIABLE_BYTES) {
        const uint8_t *a = old.data + at;
        const uint8_t *b = fresh.data + at;
        same = read_u32(a) == read_u32(b) && same_constant_at(files, a + 4, b + 4) &&
               read_u16(a + 8) == read_u16(b + 8);
    }
    return same;
}

static bool same_tables(FilePair files, const MethodInfo *old, const MethodInfo *fresh,
                        const char *name, bool (*same)(FilePair files, Bytes old, Bytes fresh))
{
    AttributeWalk olds = attribute_walk(files.old, old->code_attributes, name);
    AttributeWalk others = attribute_walk(files.fresh, fresh->code_attributes, name);
    for (;;) {
        Bytes a = attribute_next(&olds);
        Bytes b = attribute_next(&others);
        if (!a.data || !b.data || !same(files, a, b))
            return !a.data && !b.data;
    }
}

bool compare_methods(const ClassFile *old, const ClassFile *fresh, unsigned index)
{
    FilePair files = {old, fresh};
    MethodInfo a = classfile_method(old, index);
    MethodInfo b = classfile_method(fresh, index);
    if (!a.code || !b.code)
        return a.code == b.code;
    return a.code_length == b.code_length && old->major == fresh->major &&
           same_text(old->source_file, fresh->source_file) && same_instructions(files, &a, &b) &&
           same_handlers(files, &a, &b) &&
           same_tables(files, &a, &b, "LineNumberTable", same_lines) &&
           same_tables(files, &a, &b, "LocalVariableTable", same_locals);
}

/* ---- Schemas ---- */

static bool same_supertypes(FilePair files)
{
    bool same = same_text(files.old->super_name, files.fresh->super_name) &&
                files.old->interface_count == files.fresh->interface_count;
    for (unsigned i = 0; same && i < files.old->interface_count; i++)
        same = same_text(files.old->interface_names[i], files.fresh->interface_names[i]);
    return same;
}

static Bytes class_attribute(const ClassFile *file, const char *name)
{
    return attribute_find(file, file->attributes, name);
}

/* Whether each class in a counted list is in another. The search starts at its own position. */
static bool lists_all(FilePair files, const uint8_t *old, const uint8_t *fresh)
{
    size_t count = read_u16(old);
    for (size_t i = 0; i < count; i++) {
        size_t tried = 0;
        while (tried < count &&
               !same_constant_at(files, old + 2 + 2 * i, fresh + 2 + 2 * ((i + tried) % count)))
            tried++;
        if (tried == count)
            return false;
    }
    return true;
}

static bool same_classes(FilePair files, const char *name)
{
    Bytes old = class_attribute(files.old, name);
    Bytes fresh = class_attribute(files.fresh, name);
    return old.length == fresh.length &&
           (!old.data || (lists_all(files, old.data, fresh.data) &&
                          lists_all((FilePair){files.fresh, files.old}, fresh.data, old.data)));
}

static bool same_components(FilePair files)
{
    const uint8_t *old = class_attribute(files.old, "Record").data;
    const uint8_t *fresh = class_attribute(files.fresh, "Record").data;
    if (!old || !fresh || read_u16(old) != read_u16(fresh))
        return old == fresh;
    unsigned count = read_u16(old);
    for (old += 2, fresh += 2; count > 0; count--) {
        if (!same_constant_at(files, old, fresh) || !same_constant_at(files, old + 2, fresh + 2))
            return false;
        old = attribute_table_end(old + 4);
        fresh = attribute_table_end(fresh + 4);
    }
    return true;
}

static bool same_attributes(FilePair files)
{
    Bytes old = class_attribute(files.old, "NestHost");
    Bytes fresh = class_attribute(files.fresh, "NestHost");
    return old.length == fresh.length &&
           (!old.data || same_constant_at(files, old.data, fresh.data)) &&
           same_classes(files, "NestMembers") && same_classes(files, "PermittedSubclasses") &&
           same_components(files);
}

static bool same_field(FilePair files, const FieldEntry *old, const FieldEntry *fresh)
{
    return same_constant(files, old->name, fresh->name) &&
           same_constant(files, old->descriptor, fresh->descriptor);
}

static bool same_fields(FilePair files)
{
    bool same = files.old->field_count == files.fresh->field_count;
    for (unsigned i = 0; same && i < files.old->field_count; i++)
        same = files.old->fields[i].flags == files.fresh->fields[i].flags &&
               same_field(files, &files.old->fields[i], &files.fresh->fields[i]);
    return same;
}

static int order_methods(const ClassFile *file, const MethodEntry *a, const ClassFile *other,
                         const MethodEntry *b)
{
    int order = strcmp(constant_utf8(file, a->name), constant_utf8(other, b->name));
    return order ? order
                 : strcmp(constant_utf8(file, a->descriptor), constant_utf8(other, b->descriptor));
}

static int order_for_sorting(const void *a, const void *b, void *file)
{
    return order_methods(file, a, file, b);
}

/* A copy of the file's method entries, by name and descriptor. The caller frees it. */
static MethodEntry *sort_methods(const ClassFile *file)
{
    MethodEntry *sorted = calloc(file->method_count + 1U, sizeof *sorted);
    for (unsigned i = 0; sorted && i < file->method_count; i++)
        sorted[i] = file->methods[i];
    if (sorted)
        qsort_r(sorted, file->method_count, sizeof *sorted, order_for_sorting, (void *)file);
    return sorted;
}

/* The entry of fresh for old's method at index, or NULL. */
static const MethodEntry *find_method(FilePair files, const MethodEntry *sorted, unsigned index)
{
    for (unsigned low = 0, high = files.fresh->method_count; low < high;) {
        unsigned middle = low + (high - low) / 2;
        int order =
            order_methods(files.old, &files.old->methods[index], files.fresh, &sorted[middle]);
        if (!order)
            return &sorted[middle];
        if (order > 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static SchemaChange match_methods(FilePair files, const MethodEntry *sorted)
{
    unsigned matched = 0;
    for (unsigned i = 0; i < files.old->method_count; i++) {
        const MethodEntry *entry = find_method(files, sorted, i);
        if (entry && ((entry->flags ^ files.old->methods[i].flags) & ~ACC_NATIVE))
            return OTHER_METHOD_FLAGS;
        matched += entry != NULL;
    }
    if (matched < files.fresh->method_count)
        return METHOD_ADDED;
    if (matched < files.old->method_count)
        return METHOD_DELETED;
    for (unsigned i = 0; i < matched; i++)
        WRITABLE(files.fresh->methods)[i] = *find_method(files, sorted, i);
    return SAME_SCHEMA;
}

SchemaChange compare_schemas(const ClassFile *old, const ClassFile *fresh)
{
    FilePair files = {old, fresh};
    if (!same_text(old->name, fresh->name))
        return OTHER_NAME;
    if (!same_supertypes(files))
        return OTHER_SUPERTYPES;
    if (!same_attributes(files))
        return OTHER_ATTRIBUTES;
    if (old->flags != fresh->flags)
        return OTHER_CLASS_FLAGS;
    if (!same_fields(files))
        return OTHER_FIELDS;
    MethodEntry *sorted = sort_methods(fresh);
    SchemaChange change = sorted ? match_methods(files, sorted) : SCHEMA_UNKNOWN;
    free(sorted);
    return change;
}

static bool keeps_field(FilePair files, const FieldEntry *field)
{
    const FieldEntry *end = files.fresh->fields + files.fresh->field_count;
    for (const FieldEntry *each = files.fresh->fields; each < end; each++)
        if (!((each->flags ^ field->flags) & ACC_STATIC) && same_field(files, field, each))
            return true;
    return false;
}

static bool keeps_method(FilePair files, const MethodEntry *method)
{
    const MethodEntry *end = files.fresh->methods + files.fresh->method_count;
    for (const MethodEntry *each = files.fresh->methods; each < end; each++)
        if (!((each->flags ^ method->flags) & ACC_STATIC) &&
            !order_methods(files.old, method, files.fresh, each))
            return true;
    return false;
}

bool compare_keeps_members(const ClassFile *old, const ClassFile *fresh)
{
    FilePair files = {old, fresh};
    bool keeps = same_text(old->super_name, fresh->super_name);
    for (unsigned i = 0; keeps && i < old->field_count; i++)
        keeps = keeps_field(files, &old->fields[i]);
    for (unsigned i = 0; keeps && i < old->method_count; i++)
        keeps = keeps_method(files, &old->methods[i]);
    return keeps;
}
