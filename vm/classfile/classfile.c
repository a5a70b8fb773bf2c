/* The outline of a class file: its header, interfaces, fields and methods (JVMS 4.1, 4.5, 4.6). */
#include "classfile/classfile.h"

#include <stdlib.h>
#include <string.h>

#include "classfile/descriptor.h"
#include "classfile/manners.h"
#include "classfile/names.h"
#include "classfile/parser.h"
#include "os/kept.h"

enum { PREVIEW_MINOR = 0xffff, FIRST_MAJOR_WITH_PREVIEW = 56, MAX_ARG_SLOTS = 255 };

KEPT int classfile_newest_major = CLASSFILE_MAJOR_17;
KEPT bool java_manners[MANNER_COUNT];

static bool check_version(Parser *p)
{
    const ClassFileFault fault = CLASSFILE_UNSUPPORTED_VERSION;
    const char *name = p->file.name;
    unsigned major = p->file.major;
    unsigned minor = p->file.minor;
    if (major < CLASSFILE_MIN_MAJOR)
        return parser_fail(p, fault,
                           "%s (class file version %u.%u) was compiled with an invalid major "
                           "version",
                           name, major, minor);
    if ((int)major > classfile_newest_major)
        return parser_fail(p, fault,
                           "%s has been compiled by a more recent version of the Java Runtime "
                           "(class file version %u.%u), this version of the Java Runtime only "
                           "recognizes class file versions up to %d.0",
                           name, major, minor, classfile_newest_major);
    if (major < FIRST_MAJOR_WITH_PREVIEW || minor == 0)
        return true;
    if (minor != PREVIEW_MINOR)
        return parser_fail(p, fault,
                           "%s (class file version %u.%u) was compiled with an invalid non-zero "
                           "minor version",
                           name, major, minor);
    if ((int)major != classfile_newest_major)
        return parser_fail(p, fault,
                           "%s (class file version %u.%u) was compiled with preview features that "
                           "are unsupported. This version of the Java Runtime only recognizes "
                           "preview features for class file version %d.%u",
                           name, major, minor, classfile_newest_major, minor);
    return p->options.preview ||
           parser_fail(p, fault,
                       "Preview features are not enabled for %s (class file version %u.%u). Try "
                       "running with '--enable-preview'",
                       name, major, minor);
}

static bool parse_header(Parser *p)
{
    const uint8_t *header = parser_take(p, 8);
    if (!header)
        return false;
    if (read_u32(header) != CLASSFILE_MAGIC)
        return parser_reject(p, "Incompatible magic value %u", read_u32(header));
    p->file.minor = read_u16(header + 4);
    p->file.major = read_u16(header + 6);
    return check_version(p);
}

static bool keep_body(Parser *p)
{
    Bytes *body = &p->file.body;
    *body = (Bytes){p->at, (uint32_t)(p->end - p->at)};
    if (p->space == space_method_area())
        return true;
    if (!(body->data = space_copy_cold(p->space, body->data, body->length)))
        return parser_out_of_memory(p);
    p->at = body->data;
    p->end = body->data + body->length;
    return true;
}

static uint32_t offset_in_body(const Parser *p, const uint8_t *at)
{
    return (uint32_t)(at - p->file.body.data);
}

static bool parse_names(Parser *p)
{
    ClassFile *file = &p->file;
    if (!parse_class_flags(p, false, &file->flags))
        return false;
    if (p->module_tag)
        return parser_reject(p, "Unknown constant tag %u", p->module_tag);

    file->this_index =
        parser_index(p, CONSTANT_CLASS, "Invalid this class index %u in constant pool");
    if (p->failed)
        return false;
    if (*constant_text(file, file->this_index) == '[')
        return parser_reject(p, "Bad class name");
    file->name = constant_text(file, file->this_index);

    unsigned super = parser_u16(p);
    if (super == 0 && strcmp(file->name, JDK_OBJECT) == 0)
        return !p->failed;
    if (!parser_has(p, super, CONSTANT_CLASS))
        return parser_reject(p, "Invalid superclass index %u", super);
    file->super_name = constant_text(file, super);
    return file->super_name[0] != '[' || parser_reject(p, "Bad superclass name");
}

/* What must be unique among a class's interfaces, its fields and its methods. */
typedef struct {
    const char *name;
    const char *descriptor;
} MemberSignature;

static int compare_text(const char *a, const char *b)
{
    return a == b ? 0 : strcmp(a, b);
}

static int compare_signatures(const void *left, const void *right)
{
    const MemberSignature *a = left;
    const MemberSignature *b = right;
    int order = compare_text(a->name, b->name);
    return order ? order : compare_text(a->descriptor, b->descriptor);
}

static MemberSignature interface_signature(const ClassFile *file, size_t i)
{
    return (MemberSignature){file->interface_names[i], ""};
}

static MemberSignature field_signature(const ClassFile *file, size_t i)
{
    FieldInfo field = classfile_field(file, i);
    return (MemberSignature){field.name, field.descriptor};
}

static MemberSignature method_signature(const ClassFile *file, size_t i)
{
    MethodInfo method = classfile_method(file, i);
    return (MemberSignature){method.name, method.descriptor};
}

static bool check_unique(Parser *p, const char *kind, size_t count,
                         MemberSignature (*signature)(const ClassFile *, size_t))
{
    if (p->options.trusted || count < 2)
        return true;
    MemberSignature *sorted = malloc(count * sizeof *sorted);
    if (!sorted)
        return parser_out_of_memory(p);
    for (size_t i = 0; i < count; i++)
        sorted[i] = signature(&p->file, i);
    qsort(sorted, count, sizeof *sorted, compare_signatures);

    for (size_t i = 1; i < count && !p->failed; i++) {
        const MemberSignature *s = &sorted[i];
        if (compare_signatures(s - 1, s) != 0)
            continue;
        if (*s->descriptor)
            parser_reject(p, "Duplicate %s name \"%s\" with signature \"%s\"", kind, s->name,
                          s->descriptor);
        else
            parser_reject(p, "Duplicate %s name \"%s\"", kind, s->name);
    }
    free(sorted);
    return !p->failed;
}

static bool parse_interfaces(Parser *p)
{
    ClassFile *file = &p->file;
    file->interface_count = parser_u16(p);
    file->interface_names = parser_alloc(p, file->interface_count, sizeof(const char *));
    if (p->failed)
        return false;
    const char **names = space_writable(file->interface_names);
    for (size_t i = 0; i < file->interface_count; i++) {
        unsigned index =
            parser_index(p, CONSTANT_CLASS, "Interface name has bad constant pool index %u");
        if (p->failed)
            return false;
        names[i] = constant_text(file, index);
        if (names[i][0] == '[')
            return parser_reject(p, "Bad interface name");
    }
    return check_unique(p, "interface", file->interface_count, interface_signature);
}

static bool parse_field(Parser *p, FieldEntry *entry)
{
    FieldInfo field = {0};
    if (!parse_field_flags(p, &field))
        return false;
    uint16_t name = parser_index(p, CONSTANT_UTF8, "Invalid constant pool index %u for field name");
    if (p->failed || !check_field_name(p, name))
        return false;
    field.name = constant_utf8(&p->file, name);

    uint16_t descriptor =
        parser_index(p, CONSTANT_UTF8, "Invalid constant pool index %u for field signature");
    if (p->failed || !check_field_descriptor(p, field.name, descriptor))
        return false;
    field.descriptor = constant_utf8(&p->file, descriptor);
    if (!parse_field_attributes(p, &field))
        return false;
    *entry = (FieldEntry){offset_in_body(p, field.attributes), name, descriptor, field.flags,
                          field.constant_value};
    return true;
}

static bool parse_fields(Parser *p)
{
    ClassFile *file = &p->file;
    file->field_count = parser_u16(p);
    file->fields = parser_alloc(p, file->field_count, sizeof(FieldEntry));
    if (p->failed)
        return false;
    FieldEntry *fields = space_writable(file->fields);
    for (size_t i = 0; i < file->field_count; i++)
        if (!parse_field(p, &fields[i]))
            return false;
    return check_unique(p, "field", file->field_count, field_signature);
}

static bool parse_method(Parser *p, MethodEntry *entry)
{
    MethodInfo method = {0};
    method.flags = parser_u16(p);
    uint16_t name =
        parser_index(p, CONSTANT_UTF8, "Illegal constant pool index %u for method name");
    if (p->failed || !check_method_name(p, name))
        return false;
    method.name = constant_utf8(&p->file, name);

    uint16_t descriptor =
        parser_index(p, CONSTANT_UTF8, "Illegal constant pool index %u for method signature");
    if (p->failed || !check_method_flags(p, &method) ||
        !check_method_descriptor(p, method.name, descriptor))
        return false;
    method.descriptor = constant_utf8(&p->file, descriptor);

    unsigned slots = descriptor_arg_slots(method.descriptor) + !(method.flags & ACC_STATIC);
    if (slots > MAX_ARG_SLOTS)
        return parser_reject(p, "Too many arguments in method signature");
    method.arg_slots = (uint16_t)slots;
    if (!parse_method_attributes(p, &method))
        return false;
    *entry = (MethodEntry){
        .attributes = offset_in_body(p, method.attributes),
        .code = method.code ? offset_in_body(p, method.code - BYTECODE_OFFSET) : 0,
        .name = name,
        .descriptor = descriptor,
        .flags = method.flags,
        .arg_slots = method.arg_slots,
    };
    return true;
}

static bool parse_methods(Parser *p)
{
    ClassFile *file = &p->file;
    file->method_count = parser_u16(p);
    file->methods = parser_alloc(p, file->method_count, sizeof(MethodEntry));
    if (p->failed)
        return false;
    MethodEntry *methods = space_writable(file->methods);
    for (size_t i = 0; i < file->method_count; i++)
        if (!parse_method(p, &methods[i]))
            return false;
    return check_unique(p, "method", file->method_count, method_signature);
}

static bool check_whole(Parser *p)
{
    const ClassFile *file = &p->file;
    if (p->at != p->end)
        return parser_fail(p, CLASSFILE_MALFORMED, "Extra bytes at the end of class file %s",
                           file->name);
    if (file->interface_count && strcmp(file->name, JDK_OBJECT) == 0)
        return parser_reject(p, "The root class cannot implement an interface");
    if ((file->flags & ACC_INTERFACE) && file->super_name &&
        strcmp(file->super_name, JDK_OBJECT) != 0)
        return parser_reject(p, "Interfaces must have java.lang.Object as superclass");
    return true;
}

const ClassFile *classfile_parse(Space *space, Bytes bytes, ParseOptions options,
                                 ClassFileError *error)
{
    Parser p = {
        .at = bytes.data,
        .end = bytes.length ? bytes.data + bytes.length : bytes.data,
        .space = space,
        .file = {.size = bytes.length, .name = options.name ? options.name : "<Unknown>"},
        .options = options,
        .error = error,
    };
    bool parsed = parse_header(&p) && parse_constant_pool(&p) && keep_body(&p) && parse_names(&p) &&
                  parse_interfaces(&p) && parse_fields(&p) && parse_methods(&p) &&
                  parse_class_attributes(&p) && check_whole(&p);
    free(p.facts);
    if (!parsed)
        return NULL;

    const ClassFile *file = space_copy_cold(space, &p.file, sizeof p.file);
    if (!file)
        parser_out_of_memory(&p);
    return file;
}

bool classfile_has_bytes(const ClassFile *file, Bytes bytes, bool ignores_first_text)
{
    enum { FIRST_CONSTANT = 10 };
    const uint8_t *at = bytes.data;
    if (bytes.length < FIRST_CONSTANT || read_u32(at) != CLASSFILE_MAGIC ||
        read_u16(at + 4) != file->minor || read_u16(at + 6) != file->major ||
        read_u16(at + 8) != file->constant_count)
        return false;
    const uint8_t *end = at + bytes.length;
    at = constant_pool_match(file, at + FIRST_CONSTANT, end, ignores_first_text);
    return at && end - at == file->body.length &&
           memcmp(at, file->body.data, file->body.length) == 0;
}

void classfile_write(const ClassFile *file, uint8_t *out)
{
    out = put_big_endian(out, CLASSFILE_MAGIC, 4);
    out = put_big_endian(out, file->minor, 2);
    out = put_big_endian(out, file->major, 2);
    out = put_big_endian(out, file->constant_count, 2);
    memcpy(constant_pool_write(file, out), file->body.data, file->body.length);
}
