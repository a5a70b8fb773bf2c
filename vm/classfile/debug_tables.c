/* A method's tables of lines and local variables (JVMS 4.7.12 to 4.7.14). */
#include <stdlib.h>

#include "classfile/attribute.h"
#include "classfile/attribute_kind.h"
#include "classfile/descriptor.h"
#include "classfile/parser.h"

enum { LINE_SIZE = 4, VARIABLE_SIZE = 10 };

bool parse_line_numbers(Parser *p, const MethodInfo *method, uint32_t length)
{
    size_t size = (size_t)parser_u16(p) * LINE_SIZE;
    if (length != 2 + size)
        return parser_reject(p, "LineNumberTable attribute has wrong length");
    const uint8_t *lines = parser_take(p, size);
    for (size_t at = 0; lines && at < size; at += LINE_SIZE)
        if (read_u16(lines + at) >= method->code_length)
            return parser_reject(p, "Invalid pc in LineNumberTable");
    return !p->failed;
}

static const char *table_name(bool generic)
{
    return attribute_info[generic ? ATTR_LocalVariableTypeTable : ATTR_LocalVariableTable].name;
}

static bool check_variable(Parser *p, const MethodInfo *method, const uint8_t *entry, bool generic)
{
    const char *table = table_name(generic);
    unsigned start = read_u16(entry);
    unsigned length = read_u16(entry + 2);
    unsigned name = read_u16(entry + 4);
    unsigned type = read_u16(entry + 6);
    unsigned slot = read_u16(entry + 8);
    if (start >= method->code_length)
        return parser_reject(p, "Invalid start_pc %u in %s", start, table);
    if (start + length > method->code_length)
        return parser_reject(p, "Invalid length %u in %s", length, table);
    if (!parser_has(p, name, CONSTANT_UTF8))
        return parser_reject(p, "Name index %u in %s has bad constant type", name, table);
    if (!parser_has(p, type, CONSTANT_UTF8))
        return parser_reject(p, "Signature index %u in %s has bad constant type", type, table);
    if (!check_field_name(p, name) ||
        (!generic && !check_field_descriptor(p, constant_utf8(&p->file, name), type)))
        return false;
    unsigned slots = generic ? 1 : kind_slots(*constant_utf8(&p->file, type));
    return slot + slots <= method->max_locals ||
           parser_reject(p, "Invalid index %u in %s", slot, table);
}

bool parse_local_variables(Parser *p, const MethodInfo *method, uint32_t length, bool generic)
{
    size_t size = (size_t)parser_u16(p) * VARIABLE_SIZE;
    if (length != 2 + size)
        return parser_reject(p, "%s has wrong length", table_name(generic));
    const uint8_t *variables = parser_take(p, size);
    for (size_t at = 0; variables && at < size; at += VARIABLE_SIZE)
        if (!check_variable(p, method, variables + at, generic))
            return false;
    return !p->failed;
}

typedef struct {
    uint64_t identity; /* Its range and slot, and in the low 16 bits its name. */
    bool generic;
} Variable;

static int compare_variables(const void *left, const void *right)
{
    const Variable *a = left;
    const Variable *b = right;
    if (a->identity != b->identity)
        return a->identity < b->identity ? -1 : 1;
    return a->generic - b->generic;
}

static size_t gather_variables(const Parser *p, const MethodInfo *method, bool generic,
                               Variable *variables)
{
    size_t count = 0;
    AttributeWalk walk = attribute_walk(&p->file, method->code_attributes, table_name(generic));
    for (Bytes table; (table = attribute_next(&walk)).data;) {
        for (size_t at = 2; at < table.length; at += VARIABLE_SIZE) {
            const uint8_t *entry = table.data + at;
            uint64_t place = (uint64_t)read_u32(entry) << 16 | read_u16(entry + 8);
            variables[count++] = (Variable){place << 16 | read_u16(entry + 4), generic};
        }
    }
    return count;
}

bool check_local_variables_agree(Parser *p, const MethodInfo *method)
{
    if (p->file.major < attribute_info[ATTR_LocalVariableTypeTable].since)
        return true;
    size_t table_bytes = (size_t)(p->at - method->code_attributes);
    Variable *all = malloc((table_bytes / VARIABLE_SIZE + 1) * sizeof *all);
    if (!all)
        return parser_out_of_memory(p);
    size_t count = gather_variables(p, method, false, all);
    if (count)
        count += gather_variables(p, method, true, all + count);
    qsort(all, count, sizeof *all, compare_variables);

    for (size_t i = 0; i < count && !p->failed; i++) {
        const char *name = constant_utf8(&p->file, (uint16_t)all[i].identity);
        bool repeated = i > 0 && all[i - 1].identity == all[i].identity;
        if (repeated && all[i - 1].generic == all[i].generic)
            parser_reject(p, "Duplicated %s attribute entry for '%s'", table_name(all[i].generic),
                          name);
        else if (!repeated && all[i].generic)
            parser_fail(p, CLASSFILE_MALFORMED,
                        "LVTT entry for '%s' in class file %s does not match any LVT entry", name,
                        p->file.name);
    }
    free(all);
    return !p->failed;
}
