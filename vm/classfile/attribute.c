#include "classfile/attribute.h"

#include <string.h>

#include "classfile/attribute_kind.h"

#define AS_INFO(name, ...) {#name, __VA_ARGS__},
const AttributeInfo attribute_info[ATTR_UNKNOWN + 1] = {ATTRIBUTES(AS_INFO)};
#undef AS_INFO

enum { MAX_ANNOTATION_DEPTH = 64 };

AttributeKind attribute_kind(const char *name)
{
    AttributeKind kind = 0;
    while (kind < ATTR_UNKNOWN && strcmp(attribute_info[kind].name, name) != 0)
        kind++;
    return kind;
}

AttributeWalk attribute_walk(const ClassFile *file, AttributeTable table, const char *name)
{
    if (!table)
        return (AttributeWalk){0};
    return (AttributeWalk){file, name, table + 2, read_u16(table)};
}

Bytes attribute_next(AttributeWalk *walk)
{
    while (walk->remaining) {
        const char *name = constant_utf8(walk->file, read_u16(walk->next));
        Bytes body = {walk->next + 6, read_u32(walk->next + 2)};
        walk->next = body.data + body.length;
        walk->remaining--;
        if (strcmp(name, walk->name) == 0)
            return body;
    }
    return (Bytes){0};
}

Bytes attribute_find(const ClassFile *file, AttributeTable table, const char *name)
{
    AttributeWalk walk = attribute_walk(file, table, name);
    Bytes body = attribute_next(&walk);
    if (!body.data)
        return body;
    AttributeKind kind = attribute_kind(name);
    bool ignored = file->major < attribute_info[kind].since ||
                   (kind == ATTR_InnerClasses && file->inner_classes_ambiguous);
    return ignored ? (Bytes){0} : body;
}

/* Entries need not be in order. If several start at the same instruction, HotSpot uses the first
 * entry for that instruction, and the last entry for the instructions after it. */
int attribute_line_number(const ClassFile *file, const MethodInfo *method, unsigned bci)
{
    int line = -1;
    unsigned nearest = 0;
    AttributeWalk walk = attribute_walk(file, method->code_attributes, "LineNumberTable");
    for (Bytes table; (table = attribute_next(&walk)).data;) {
        for (size_t at = 2; at + 4 <= table.length; at += 4) {
            unsigned start = read_u16(table.data + at);
            if (start > bci || start < nearest)
                continue;
            nearest = start;
            line = read_u16(table.data + at + 2);
            if (start == bci)
                return line;
        }
    }
    return line;
}

const char *attribute_local_name(const ClassFile *file, const MethodInfo *method, unsigned slot,
                                 unsigned bci)
{
    AttributeWalk walk = attribute_walk(file, method->code_attributes, "LocalVariableTable");
    for (Bytes table; (table = attribute_next(&walk)).data;) {
        for (size_t at = 2; at + 10 <= table.length; at += 10) {
            const uint8_t *entry = table.data + at;
            unsigned start = read_u16(entry);
            if (read_u16(entry + 8) == slot && start <= bci && bci < start + read_u16(entry + 2))
                return constant_utf8(file, read_u16(entry + 4));
        }
    }
    return NULL;
}

/* The parser does not check annotations, so this reader gives zeros once their bytes run out. */
static unsigned take(Bytes *rest, unsigned size)
{
    if (rest->length < size) {
        rest->length = 0;
        return 0;
    }
    unsigned value = size == 1 ? *rest->data : read_u16(rest->data);
    rest->data += size;
    rest->length -= size;
    return value;
}

/* Steps over an annotation's element_value_pairs (JVMS 4.7.16.1). */
static void skip_elements(Bytes *rest)
{
    struct {
        unsigned remaining;
        bool named;
    } lists[MAX_ANNOTATION_DEPTH] = {{take(rest, 2), true}};

    for (size_t depth = 1; depth && rest->length;) {
        if (!lists[depth - 1].remaining--) {
            depth--;
            continue;
        }
        if (lists[depth - 1].named)
            take(rest, 2);
        unsigned tag = take(rest, 1);
        if (tag == '@' || tag == 'e')
            take(rest, 2);
        unsigned operand = take(rest, 2);
        if (tag != '@' && tag != '[')
            continue;
        if (depth == MAX_ANNOTATION_DEPTH) {
            rest->length = 0;
            return;
        }
        lists[depth].remaining = operand;
        lists[depth++].named = tag == '@';
    }
}

bool attribute_has_annotation(const ClassFile *file, AttributeTable table, const char *descriptor)
{
    Bytes rest = attribute_find(file, table, "RuntimeVisibleAnnotations");
    for (unsigned count = take(&rest, 2); count; count--) {
        unsigned type = take(&rest, 2);
        if (constant_tag(file, type) != CONSTANT_UTF8)
            return false;
        if (strcmp(constant_utf8(file, type), descriptor) == 0)
            return true;
        skip_elements(&rest);
    }
    return false;
}

const uint8_t *attribute_table_end(AttributeTable table)
{
    const uint8_t *p = table + 2;
    for (unsigned count = read_u16(table); count > 0; count--)
        p += 6 + read_u32(p + 2);
    return p;
}
