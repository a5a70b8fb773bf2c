/* The constant pool (JVMS 4.4), in three passes: read the entries, check the indices by which they
 * refer to each other, and check their names and descriptors. */
#include <stdlib.h>
#include <string.h>

#include "classfile/manners.h"
#include "classfile/parser.h"
#include "classfile/symbols.h"

enum { CONSTANT_MODULE = 19, CONSTANT_PACKAGE = 20, FIRST_MAJOR_WITH_MODULES = 53 };

/* For each tag: how many bytes follow it (for Utf8, only the length field), and the first class
 * file version that allows it. */
static const struct {
    uint8_t size;
    uint8_t since;
} entry_kinds[UINT8_MAX + 1] = {
    [CONSTANT_UTF8] = {2, 45},
    [CONSTANT_INTEGER] = {4, 45},
    [CONSTANT_FLOAT] = {4, 45},
    [CONSTANT_LONG] = {8, 45},
    [CONSTANT_DOUBLE] = {8, 45},
    [CONSTANT_CLASS] = {2, 45},
    [CONSTANT_STRING] = {2, 45},
    [CONSTANT_FIELDREF] = {4, 45},
    [CONSTANT_METHODREF] = {4, 45},
    [CONSTANT_INTERFACE_METHODREF] = {4, 45},
    [CONSTANT_NAME_AND_TYPE] = {4, 45},
    [CONSTANT_METHOD_HANDLE] = {3, 51},
    [CONSTANT_METHOD_TYPE] = {2, 51},
    [CONSTANT_DYNAMIC] = {4, 55},
    [CONSTANT_INVOKE_DYNAMIC] = {4, 51},
    [CONSTANT_MODULE] = {2, FIRST_MAJOR_WITH_MODULES},
    [CONSTANT_PACKAGE] = {2, FIRST_MAJOR_WITH_MODULES},
};

/* Steps over the entry that follows a tag, and returns its start. */
static const uint8_t *take_entry(Parser *p, uint8_t tag)
{
    bool of_module = tag == CONSTANT_MODULE || tag == CONSTANT_PACKAGE;
    bool too_new = p->file.major < entry_kinds[tag].since;
    if (!entry_kinds[tag].size || (too_new && of_module))
        parser_reject(p, "Unknown constant tag %u", tag);
    else if (too_new)
        parser_reject(p, "Class file version does not support constant tag %u", tag);
    else if (of_module)
        p->module_tag = tag; /* The error depends on ACC_MODULE, which parse_names reads later. */

    const uint8_t *entry = parser_take(p, entry_kinds[tag].size);
    if (!entry || tag != CONSTANT_UTF8)
        return entry;
    if (!parser_take(p, read_u16(entry)))
        return NULL;
    if (p->options.trusted || is_modified_utf8(entry + 2, read_u16(entry), p->file.major))
        return entry;
    parser_reject(p, "Illegal UTF8 string in constant pool");
    return NULL;
}

static bool is_wide(uint8_t tag)
{
    return tag == CONSTANT_LONG || tag == CONSTANT_DOUBLE;
}

/* For any entry but Utf8. Of a Long or Double, gives the lower half. */
static inline Constant decode_entry(uint8_t tag, const uint8_t *entry)
{
    switch (tag) {
    case CONSTANT_INTEGER:
    case CONSTANT_FLOAT:
        return (Constant){.bits = read_u32(entry)};
    case CONSTANT_LONG:
    case CONSTANT_DOUBLE:
        return (Constant){.bits = read_u32(entry + 4)};
    case CONSTANT_METHOD_HANDLE:
        return (Constant){.first = entry[0], .second = read_u16(entry + 1)};
    default:
        return (Constant){.first = read_u16(entry),
                          .second = entry_kinds[tag].size == 4 ? read_u16(entry + 2) : 0};
    }
}

static const uint8_t *file_start(const ClassFile *file, const uint8_t *end)
{
    return end - file->size;
}

/* Threads that race here publish the same symbol. */
const char *constant_intern(const ClassFile *file, unsigned index, uint32_t offset)
{
    const uint8_t *entry = file_start(file, file->body.data + file->body.length) + offset;
    uint32_t symbol = symbols_intern((const char *)entry + 2, read_u16(entry));
    __atomic_store_n(&WRITABLE(&file->constants[index])->text, symbol, __ATOMIC_RELEASE);
    return file->text + symbol;
}

/* Makes C strings of the Utf8 entries, all in one allocation. */
static bool copy_text(Parser *p, Constant *constants, size_t size)
{
    if (!(p->file.text = parser_alloc(p, size, 1)))
        return false;
    char *writable = space_writable(p->file.text);
    uint32_t used = 0;
    for (unsigned i = 1; i < p->file.constant_count; i++) {
        if (p->file.tags[i] != CONSTANT_UTF8)
            continue;
        const uint8_t *entry = file_start(&p->file, p->end) + (constants[i].text - TEXT_IN_FILE);
        memcpy(writable + used, entry + 2, read_u16(entry));
        constants[i].text = used;
        used += read_u16(entry) + 1U;
    }
    return true;
}

static bool read_entries(Parser *p)
{
    unsigned count = p->file.constant_count;
    uint8_t *tags = space_writable(p->file.tags);
    Constant *constants = space_writable(p->file.constants);
    const uint8_t *start = file_start(&p->file, p->end);
    size_t text_count = 0;
    size_t text_length = 0;
    for (unsigned i = 1; i < count; i++) {
        uint8_t tag = parser_u8(p);
        if (is_wide(tag) && i + 1 == count)
            return parser_reject(p, "Invalid constant pool entry %u", i);
        const uint8_t *entry = take_entry(p, tag);
        if (!entry)
            return false;
        tags[i] = tag;
        if (tag != CONSTANT_UTF8) {
            constants[i] = decode_entry(tag, entry);
            if (is_wide(tag))
                constants[++i].bits = read_u32(entry);
        } else {
            constants[i].text = TEXT_IN_FILE | (uint32_t)(entry - start);
            text_count++;
            text_length += read_u16(entry);
        }
    }
    if (p->space != space_method_area())
        return copy_text(p, constants, text_length + text_count);
    if (!symbols_reserve(text_count, text_length))
        return parser_out_of_memory(p);
    p->file.text = symbols_base();
    return true;
}

const uint8_t *constant_pool_match(const ClassFile *file, const uint8_t *at, const uint8_t *end,
                                   bool ignores_first_text)
{
    for (unsigned i = 1; i < file->constant_count; i++) {
        uint8_t tag = file->tags[i];
        if (end - at <= entry_kinds[tag].size || *at != tag)
            return NULL;
        const uint8_t *entry = at + 1;
        at = entry + entry_kinds[tag].size;
        if (tag != CONSTANT_UTF8) {
            if (decode_entry(tag, entry).bits != file->constants[i].bits ||
                (is_wide(tag) && read_u32(entry) != file->constants[++i].bits))
                return NULL;
            continue;
        }
        size_t length = read_u16(entry);
        const char *text = constant_utf8(file, i);
        bool matters = i > 1 || !ignores_first_text;
        if (length > (size_t)(end - at) ||
            (matters && (strlen(text) != length || memcmp(text, at, length) != 0)))
            return NULL;
        at += length;
    }
    return at;
}

uint8_t *constant_pool_write(const ClassFile *file, uint8_t *out)
{
    for (unsigned i = 1; i < file->constant_count; i += 1 + is_wide(file->tags[i])) {
        uint8_t tag = *out++ = file->tags[i];
        unsigned size = entry_kinds[tag].size;
        Constant entry = file->constants[i];
        if (tag == CONSTANT_UTF8) {
            const char *text = constant_utf8(file, i);
            out = mempcpy(put_big_endian(out, strlen(text), size), text, strlen(text));
        } else if (tag <= CONSTANT_DOUBLE) {
            out = put_big_endian(out, constant_number(file, i), size);
        } else {
            out = put_big_endian(
                out, size > 2 ? (uint32_t)entry.first << 16 | entry.second : entry.first, size);
        }
    }
    return out;
}

static bool check_link(Parser *p, unsigned index, ConstantTag tag)
{
    return parser_has(p, index, tag) || parser_reject(p, "Invalid constant pool index %u", index);
}

static bool check_handle_link(Parser *p, unsigned index, ReferenceKind kind, unsigned target)
{
    if (target == 0 || target >= p->file.constant_count)
        return parser_reject(p, "Invalid constant pool index %u", target);
    if (kind < REF_GET_FIELD || kind > REF_INVOKE_INTERFACE)
        return parser_reject(p, "Bad method handle kind at constant pool index %u", index);

    ConstantTag tag = p->file.tags[target];
    bool either = (kind == REF_INVOKE_STATIC || kind == REF_INVOKE_SPECIAL) && p->file.major >= 52;
    const char *wanted = NULL;
    if (kind <= REF_PUT_STATIC)
        wanted = tag == CONSTANT_FIELDREF ? NULL : "a field";
    else if (kind == REF_INVOKE_INTERFACE)
        wanted = tag == CONSTANT_INTERFACE_METHODREF ? NULL : "an interface method";
    else if (tag != CONSTANT_METHODREF && !(either && tag == CONSTANT_INTERFACE_METHODREF))
        wanted = "a method";
    return !wanted || parser_fail(p, CLASSFILE_MALFORMED,
                                  "Invalid constant pool index %u in class file %s (not %s)",
                                  target, p->file.name, wanted);
}

static bool check_links(Parser *p, unsigned index)
{
    Constant entry = p->file.constants[index];
    switch (p->file.tags[index]) {
    case CONSTANT_CLASS:
    case CONSTANT_STRING:
    case CONSTANT_METHOD_TYPE:
        return check_link(p, entry.first, CONSTANT_UTF8);
    case CONSTANT_FIELDREF:
    case CONSTANT_METHODREF:
    case CONSTANT_INTERFACE_METHODREF:
        return check_link(p, entry.first, CONSTANT_CLASS) &&
               check_link(p, entry.second, CONSTANT_NAME_AND_TYPE);
    case CONSTANT_NAME_AND_TYPE:
        return check_link(p, entry.first, CONSTANT_UTF8) &&
               check_link(p, entry.second, CONSTANT_UTF8);
    case CONSTANT_METHOD_HANDLE:
        return check_handle_link(p, index, entry.first, entry.second);
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC:
        if (entry.first >= p->bootstraps_needed)
            p->bootstraps_needed = entry.first + 1U;
        return check_link(p, entry.second, CONSTANT_NAME_AND_TYPE);
    default:
        return true;
    }
}

static bool check_name_and_type(Parser *p, Constant pair)
{
    const char *name = constant_utf8(&p->file, pair.first);
    const char *descriptor = constant_utf8(&p->file, pair.second);
    if (!*descriptor || !*name)
        return parser_fail(p, CLASSFILE_MALFORMED,
                           "Illegal zero length constant pool entry at %u in class %s",
                           *descriptor ? pair.first : pair.second, p->file.name);
    if (*descriptor == '(')
        return check_method_name(p, pair.first) &&
               (java_manners[CHECKS_INITIALIZERS_BY_USE]
                    ? check_any_method_descriptor
                    : check_method_descriptor)(p, name, pair.second);
    return check_field_name(p, pair.first) && check_field_descriptor(p, name, pair.second);
}

/* A member's NameAndType entry is checked separately. This checks only that the entry suits the
 * tag: a field's or a method's descriptor, and no special name but <init> in a Methodref. */
static bool check_member(Parser *p, ConstantTag tag, Constant pair)
{
    const char *name = constant_utf8(&p->file, pair.first);
    bool is_method = *constant_utf8(&p->file, pair.second) == '(';
    if (tag == CONSTANT_FIELDREF || tag == CONSTANT_DYNAMIC) {
        const char *kind = tag == CONSTANT_FIELDREF ? "Field" : "CONSTANT_Dynamic";
        bool is_empty = !*constant_utf8(&p->file, pair.second);
        return !(is_method || is_empty) || reject_descriptor(p, kind, name, pair.second);
    }
    if (!is_method)
        return reject_descriptor(p, "Method", name, pair.second);
    if (tag == CONSTANT_METHODREF && *name == '<' && strcmp(name, "<init>") != 0)
        return parser_reject(p, "Bad method name at constant pool index %u", pair.first);
    return tag != CONSTANT_METHODREF || !java_manners[CHECKS_INITIALIZERS_BY_USE] ||
           check_method_descriptor(p, name, pair.second);
}

static bool check_handle_name(Parser *p, ReferenceKind kind, unsigned target)
{
    if (kind < REF_INVOKE_VIRTUAL || kind > REF_NEW_INVOKE_SPECIAL)
        return true;
    unsigned name = p->file.constants[p->file.constants[target].second].first;
    bool constructs = kind == REF_NEW_INVOKE_SPECIAL;
    return constructs == (strcmp(constant_utf8(&p->file, name), "<init>") == 0) ||
           parser_reject(p, "Bad %s name at constant pool index %u",
                         constructs ? "constructor" : "method", name);
}

static bool check_names(Parser *p, unsigned index)
{
    Constant entry = p->file.constants[index];
    switch (p->file.tags[index]) {
    case CONSTANT_CLASS:
        return check_class_name(p, entry.first);
    case CONSTANT_NAME_AND_TYPE:
        return check_name_and_type(p, entry);
    case CONSTANT_FIELDREF:
    case CONSTANT_METHODREF:
    case CONSTANT_INTERFACE_METHODREF:
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC:
        return check_member(p, p->file.tags[index], p->file.constants[entry.second]);
    case CONSTANT_METHOD_HANDLE:
        return check_handle_name(p, entry.first, entry.second);
    case CONSTANT_METHOD_TYPE:
        return check_method_descriptor(p, "type", entry.first);
    default:
        return true;
    }
}

bool parse_constant_pool(Parser *p)
{
    ClassFile *file = &p->file;
    unsigned count = parser_u16(p);
    if (count == 0)
        return parser_reject(p, "Illegal constant pool size %u", count);
    file->constants = parser_alloc(p, count, sizeof *file->constants + sizeof *file->tags);
    p->facts = calloc(count, sizeof *p->facts);
    if (p->failed || !p->facts)
        return parser_out_of_memory(p);
    file->tags = (const uint8_t *)(file->constants + count);
    file->constant_count = (uint16_t)count;

    if (!read_entries(p))
        return false;
    if (p->module_tag)
        return true;
    for (unsigned i = 1; i < count; i++)
        if (!check_links(p, i))
            return false;
    for (unsigned i = 1; i < count && !p->options.trusted; i++)
        if (!check_names(p, i))
            return false;
    return true;
}
