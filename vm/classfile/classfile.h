/* classfile.h: a parsed and format-checked class file (JVMS 4.1 to 4.8).
 *
 * A ClassFile is immutable and belongs to no isolate. It lives in the cold memory of the space that
 * it was parsed into. The constant pool is kept decoded. The rest of the file, its *body*, is kept
 * as it is, with a short entry for each member that says where to read it. Names and descriptors
 * are modified UTF-8, which has no zero byte, so they are C strings. */
#ifndef VM_CLASSFILE_CLASSFILE_H
#define VM_CLASSFILE_CLASSFILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "os/space.h"

#define CLASSFILE_MAGIC UINT32_C(0xCAFEBABE)
enum { CLASSFILE_MIN_MAJOR = 45, CLASSFILE_MAJOR_17 = 61, CLASSFILE_MAJOR_OVER_RELEASE = 44 };

/* That of the class library, once it has been opened. Later class files are refused. */
extern int classfile_newest_major;

enum {
    ACC_PUBLIC = 0x0001,
    ACC_PRIVATE = 0x0002,
    ACC_PROTECTED = 0x0004,
    ACC_STATIC = 0x0008,
    ACC_FINAL = 0x0010,
    ACC_SUPER = 0x0020,
    ACC_SYNCHRONIZED = 0x0020,
    ACC_VOLATILE = 0x0040,
    ACC_BRIDGE = 0x0040,
    ACC_TRANSIENT = 0x0080,
    ACC_VARARGS = 0x0080,
    ACC_NATIVE = 0x0100,
    ACC_INTERFACE = 0x0200,
    ACC_ABSTRACT = 0x0400,
    ACC_STRICT = 0x0800,
    ACC_SYNTHETIC = 0x1000,
    ACC_ANNOTATION = 0x2000,
    ACC_ENUM = 0x4000,
    ACC_MODULE = 0x8000,
};

typedef enum {
    CONSTANT_NONE = 0, /* Index 0, and the index after a long or double. */
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_FLOAT = 4,
    CONSTANT_LONG = 5,
    CONSTANT_DOUBLE = 6,
    CONSTANT_CLASS = 7,
    CONSTANT_STRING = 8,
    CONSTANT_FIELDREF = 9,
    CONSTANT_METHODREF = 10,
    CONSTANT_INTERFACE_METHODREF = 11,
    CONSTANT_NAME_AND_TYPE = 12,
    CONSTANT_METHOD_HANDLE = 15,
    CONSTANT_METHOD_TYPE = 16,
    CONSTANT_DYNAMIC = 17,
    CONSTANT_INVOKE_DYNAMIC = 18,
} ConstantTag;

typedef enum {
    REF_GET_FIELD = 1,
    REF_GET_STATIC,
    REF_PUT_FIELD,
    REF_PUT_STATIC,
    REF_INVOKE_VIRTUAL,
    REF_INVOKE_STATIC,
    REF_INVOKE_SPECIAL,
    REF_NEW_INVOKE_SPECIAL,
    REF_INVOKE_INTERFACE,
} ReferenceKind;

/* In the method area, marks a Utf8 entry that has yet to be read. The other bits are its offset in
 * the file. See classfile/symbols.h. */
#define TEXT_IN_FILE (UINT32_C(1) << 31)

typedef union {
    uint32_t text; /* Utf8: an offset from the ClassFile's text. */
    uint32_t bits; /* A number. The upper half of a Long or Double is in the next entry. */
    /* The entry's operands in file order. Class, String and MethodType have only the first. */
    struct {
        uint16_t first;
        uint16_t second;
    };
} Constant;

/* The body of an attribute, after its length. data is NULL if the attribute is absent. */
typedef struct {
    const uint8_t *data;
    uint32_t length;
} Bytes;

/* A table of attributes, from its attributes_count on, or NULL. See attribute_find. */
typedef const uint8_t *AttributeTable;

/* What a ClassFile keeps of its members. Names and descriptors are pool indices, and the 32-bit
 * members are offsets in the body. classfile_field and classfile_method unpack them. */
typedef struct {
    uint32_t attributes;
    uint16_t name;
    uint16_t descriptor;
    uint16_t flags;
    uint16_t constant_value;
} FieldEntry;

typedef struct {
    uint32_t attributes;
    uint32_t code; /* The body of the Code attribute; 0 if there is none. */
    uint16_t name;
    uint16_t descriptor;
    uint16_t flags;
    uint16_t arg_slots;
} MethodEntry;

typedef struct {
    const char *name;
    const char *descriptor;
    uint16_t flags;
    uint16_t constant_value; /* A pool index; 0 if there is none or the field is not static. */
    AttributeTable attributes;
} FieldInfo;

typedef struct {
    const char *name;
    const char *descriptor;
    uint16_t flags;
    uint16_t arg_slots; /* With the receiver. */
    uint16_t max_stack;
    uint16_t max_locals;
    uint16_t code_length; /* 0 for a native or abstract method. */
    uint16_t handler_count;
    const uint8_t *code;
    const uint8_t *handlers; /* The exception table; see method_info_handler. */
    AttributeTable attributes;
    AttributeTable code_attributes;
} MethodInfo;

typedef struct {
    Bytes body;    /* All that follows the constant pool. */
    uint32_t size; /* Of the whole file. */
    uint16_t major;
    uint16_t minor;
    uint16_t flags;
    uint16_t this_index;
    uint16_t constant_count;
    uint16_t interface_count;
    uint16_t field_count;
    uint16_t method_count;
    uint16_t bootstrap_count;
    bool inner_classes_ambiguous; /* InnerClasses repeats a class or has a cycle: ignore it. */
    const char *name;
    const char *super_name; /* NULL for the root class. */
    const char *const *interface_names;
    const uint8_t *tags;
    const Constant *constants;
    const char *text;
    const FieldEntry *fields;
    const MethodEntry *methods;
    const uint8_t *const *bootstrap_methods; /* Each points at its bootstrap_method_ref. */
    const char *source_file;                 /* NULL if unknown. */
    AttributeTable attributes;
} ClassFile;

typedef enum {
    CLASSFILE_MALFORMED,           /* ClassFormatError */
    CLASSFILE_UNSUPPORTED_VERSION, /* UnsupportedClassVersionError */
    CLASSFILE_NOT_A_CLASS,         /* NoClassDefFoundError: a module descriptor */
    CLASSFILE_OUT_OF_MEMORY,
} ClassFileFault;

typedef struct {
    ClassFileFault fault;
    char message[512];
} ClassFileError;

typedef struct {
    const char *name; /* What the caller expects, for messages only; may be NULL. */
    bool trusted;     /* From the JDK: skips the checks of names, descriptors and flags. */
    bool preview;     /* --enable-preview */
} ParseOptions;

/* Returns NULL and fills in error if the bytes are not a class file that this VM can run. The
 * bytes must not change meanwhile. A ClassFile in the method area goes on using them, so there they
 * must last for ever, and must be trusted. */
const ClassFile *classfile_parse(Space *space, Bytes bytes, ParseOptions options,
                                 ClassFileError *error);

/* Whether file was parsed from these bytes. With ignores_first_text, the first constant may be a
 * Utf8 entry with other text. */
bool classfile_has_bytes(const ClassFile *file, Bytes bytes, bool ignores_first_text);

/* Writes the file->size bytes that it was parsed from. */
void classfile_write(const ClassFile *file, uint8_t *out);

static inline uint16_t read_u16(const uint8_t *p)
{
    return (uint16_t)(p[0] << 8 | p[1]);
}

static inline uint32_t read_u32(const uint8_t *p)
{
    return (uint32_t)read_u16(p) << 16 | read_u16(p + 2);
}

/* CONSTANT_NONE for an index outside the pool. */
static inline ConstantTag constant_tag(const ClassFile *file, unsigned index)
{
    return index < file->constant_count ? file->tags[index] : CONSTANT_NONE;
}

/* The accessors below trust index to name an entry of the right kind. */

const char *constant_intern(const ClassFile *file, unsigned index, uint32_t offset);

static inline const char *constant_utf8(const ClassFile *file, unsigned index)
{
    uint32_t text = __atomic_load_n(&file->constants[index].text, __ATOMIC_ACQUIRE);
    return text & TEXT_IN_FILE ? constant_intern(file, index, text - TEXT_IN_FILE)
                               : file->text + text;
}

/* The bits of an Integer, Float, Long or Double entry. */
static inline uint64_t constant_number(const ClassFile *file, unsigned index)
{
    bool is_wide = file->tags[index] == CONSTANT_LONG || file->tags[index] == CONSTANT_DOUBLE;
    return (is_wide ? (uint64_t)file->constants[index + 1].bits << 32 : 0) |
           file->constants[index].bits;
}

/* The text of a Class, String or MethodType entry. */
static inline const char *constant_text(const ClassFile *file, unsigned index)
{
    return constant_utf8(file, file->constants[index].first);
}

typedef struct {
    uint16_t owner; /* A Class entry; for the two dynamic kinds, a bootstrap method. */
    const char *name;
    const char *descriptor;
} MemberRef;

/* Unpacks a Fieldref, Methodref, InterfaceMethodref, Dynamic or InvokeDynamic entry. */
static inline MemberRef constant_member(const ClassFile *file, unsigned index)
{
    Constant ref = file->constants[index];
    Constant pair = file->constants[ref.second];
    return (MemberRef){ref.first, constant_utf8(file, pair.first),
                       constant_utf8(file, pair.second)};
}

static inline FieldInfo classfile_field(const ClassFile *file, size_t index)
{
    const FieldEntry *entry = &file->fields[index];
    return (FieldInfo){constant_utf8(file, entry->name), constant_utf8(file, entry->descriptor),
                       entry->flags, entry->constant_value, file->body.data + entry->attributes};
}

/* The layout of a Code attribute. */
enum { BYTECODE_OFFSET = 8, HANDLER_BYTES = 8 };

static inline MethodInfo classfile_method(const ClassFile *file, size_t index)
{
    const MethodEntry *entry = &file->methods[index];
    MethodInfo method = {.name = constant_utf8(file, entry->name),
                         .descriptor = constant_utf8(file, entry->descriptor),
                         .flags = entry->flags,
                         .arg_slots = entry->arg_slots,
                         .attributes = file->body.data + entry->attributes};
    if (entry->code) {
        const uint8_t *header = file->body.data + entry->code;
        method.max_stack = read_u16(header);
        method.max_locals = read_u16(header + 2);
        method.code_length = (uint16_t)read_u32(header + 4);
        method.code = header + BYTECODE_OFFSET;
        method.handler_count = read_u16(method.code + method.code_length);
        method.handlers = method.code + method.code_length + 2;
        method.code_attributes = method.handlers + (size_t)HANDLER_BYTES * method.handler_count;
    }
    return method;
}

typedef struct {
    uint16_t start;
    uint16_t end;
    uint16_t target;
    uint16_t catch_type;
} ExceptionHandler;

static inline ExceptionHandler method_info_handler(const MethodInfo *method, size_t index)
{
    const uint8_t *p = method->handlers + HANDLER_BYTES * index;
    return (ExceptionHandler){read_u16(p), read_u16(p + 2), read_u16(p + 4), read_u16(p + 6)};
}

#endif
