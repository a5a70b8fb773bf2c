/* parser.h: the state that the parts of classfile_parse share. Private to classfile/.
 *
 * The first failure sticks. After it, and past the end of the bytes, reads give zero, which is no
 * valid pool index; so a run of reads needs only one test. Messages follow HotSpot's wording. */
#ifndef VM_CLASSFILE_PARSER_H
#define VM_CLASSFILE_PARSER_H

#include "classfile/classfile.h"

/* What is known of a Utf8 entry, so that an entry that is named many times is examined only
 * once. */
typedef struct {
    uint8_t roles;     /* The roles in which its syntax has been accepted, a bit for each. */
    uint8_t attribute; /* 1 + its AttributeKind, once it has named an attribute. */
} Utf8Facts;

typedef struct {
    const uint8_t *at;
    const uint8_t *end;
    Space *space;
    ClassFile file; /* Copied into the space once it is complete. */
    ParseOptions options;
    ClassFileError *error;
    bool failed;
    uint8_t module_tag;         /* A tag seen that only a module descriptor may hold. */
    unsigned bootstraps_needed; /* 1 + the highest bootstrap method that the pool names. */
    Utf8Facts *facts;           /* By pool index. */
} Parser;

/* These return false. parser_reject adds " in class file NAME" to the message. */
bool parser_fail(Parser *p, ClassFileFault fault, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool parser_reject(Parser *p, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool parser_out_of_memory(Parser *p);

/* Zeroed cold memory in the space, to be written through WRITABLE. NULL on failure. */
const void *parser_alloc(Parser *p, size_t count, size_t size);

/* Steps over size bytes and returns their start, or fails and returns NULL. */
static inline const uint8_t *parser_take(Parser *p, size_t size)
{
    if (size > (size_t)(p->end - p->at) || p->failed) {
        parser_fail(p, CLASSFILE_MALFORMED, "Truncated class file");
        return NULL;
    }
    p->at += size;
    return p->at - size;
}

/* Fails unless size bytes remain. A structure that is cut short then gets HotSpot's error. */
static inline void parser_expect(Parser *p, size_t size)
{
    if (parser_take(p, size))
        p->at -= size;
}

static inline uint8_t parser_u8(Parser *p)
{
    const uint8_t *bytes = parser_take(p, 1);
    return bytes ? *bytes : 0;
}

static inline uint16_t parser_u16(Parser *p)
{
    const uint8_t *bytes = parser_take(p, 2);
    return bytes ? read_u16(bytes) : 0;
}

static inline uint32_t parser_u32(Parser *p)
{
    const uint8_t *bytes = parser_take(p, 4);
    return bytes ? read_u32(bytes) : 0;
}

static inline bool parser_has(const Parser *p, unsigned index, ConstantTag tag)
{
    return constant_tag(&p->file, index) == tag;
}

/* Reads the index of an entry with this tag. For any other index, fails with the message
 * `complaint`, which may show the index as %u, and returns 0. */
static inline uint16_t parser_index(Parser *p, ConstantTag tag, const char *complaint)
{
    uint16_t index = parser_u16(p);
    if (parser_has(p, index, tag))
        return index;
    parser_reject(p, complaint, index);
    return 0;
}

/* constant_pool.c */
bool parse_constant_pool(Parser *p);

/* The end of the pool entries that start at `at`, if they are file's; see classfile_has_bytes.
 * Otherwise NULL. */
const uint8_t *constant_pool_match(const ClassFile *file, const uint8_t *at, const uint8_t *end,
                                   bool ignores_first_text);

/* Writes the pool's entries as they were in the file, and returns their end. */
uint8_t *constant_pool_write(const ClassFile *file, uint8_t *out);

/* Returns the end of the number, which has `size` bytes. */
static inline uint8_t *put_big_endian(uint8_t *out, uint64_t value, unsigned size)
{
    while (size--)
        *out++ = (uint8_t)(value >> 8 * size);
    return out;
}

/* parse_attributes.c: each reads a table of attributes and fills in what they say. */
bool parse_field_attributes(Parser *p, FieldInfo *field);
bool parse_method_attributes(Parser *p, MethodInfo *method);
bool parse_class_attributes(Parser *p);

/* inner_classes.c: reads the body of an InnerClasses attribute. */
bool parse_inner_classes(Parser *p);

/* debug_tables.c: each reads the body of an attribute of a method's Code. */
bool parse_line_numbers(Parser *p, const MethodInfo *method, uint32_t length);
bool parse_local_variables(Parser *p, const MethodInfo *method, uint32_t length, bool generic);

/* Checks the method's tables of local variables, just parsed, against each other. */
bool check_local_variables_agree(Parser *p, const MethodInfo *method);

/* syntax.c: each takes indices of Utf8 entries, and passes anything in a trusted class. */
bool is_modified_utf8(const uint8_t *bytes, size_t length, unsigned major);
bool check_class_name(Parser *p, unsigned name);
bool check_field_name(Parser *p, unsigned name);
bool check_method_name(Parser *p, unsigned name);
bool check_field_descriptor(Parser *p, const char *name, unsigned descriptor);
bool check_method_descriptor(Parser *p, const char *name, unsigned descriptor);
/* Without the rules for initialisers. */
bool check_any_method_descriptor(Parser *p, const char *name, unsigned descriptor);
bool reject_descriptor(Parser *p, const char *kind, const char *name, unsigned descriptor);

/* access_flags.c: each reads or checks flags, and leaves only those that mean something. */
bool parse_class_flags(Parser *p, bool is_inner, uint16_t *flags);
bool parse_field_flags(Parser *p, FieldInfo *field);
bool check_method_flags(Parser *p, MethodInfo *method);

#endif
