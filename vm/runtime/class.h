/* class.h: the immutable half of a class, which isolates may share.
 *
 * Nothing here holds a heap address or says whether a class is initialised; that is in
 * class_state.h. Metadata never moves, and stays valid while the class is reachable. The few
 * members marked "published" start empty and are set once, to the same value for everyone.
 *
 * A Class, its methods and their code, its dispatch tables and its ref_offsets are in warm memory.
 * Its file, names, fields, interfaces, method_table, pool_slots and verification are cold (see
 * os/space.h), so calls, allocation, unwinding and the collector must not read them. */
#ifndef VM_RUNTIME_CLASS_H
#define VM_RUNTIME_CLASS_H

#include "classfile/classfile.h"
#include "runtime/types.h"

struct Field {
    const Class *holder;
    const char *name;
    const char *descriptor;
    uint32_t offset; /* From the start of the object; if static, of the holder's ClassState. */
    uint16_t flags;
    char kind;
};

enum {
    METHOD_HIDDEN = 1 << 0,      /* Left out of stack traces. */
    METHOD_LAMBDA_FORM = 1 << 1, /* Left out of caller checks. */
    METHOD_CALLER_SENSITIVE = 1 << 2,
    METHOD_POLYMORPHIC = 1 << 3, /* JVMS 2.9.3 */
    METHOD_CONSTRUCTOR = 1 << 4,
    METHOD_CLASS_INITIALIZER = 1 << 5,
    METHOD_FORCE_INLINE = 1 << 6,
    METHOD_DONT_INLINE = 1 << 7,
    METHOD_TAKES_RANGE = 1 << 8,    /* See library_range_length. */
    METHOD_CHANGES_THREAD = 1 << 9, /* It mounts or unmounts a virtual thread. */
};

enum { NOT_DISPATCHED = UINT32_MAX };

/* What an instruction's symbolic reference resolved to; see classes/resolve.h. Zero until then. */
typedef union {
    uint64_t bits;
    const Class *cls;
    const Method *method;
} Link;

/* What calls and stack walks need of a method. method_info has the rest. */
struct Method {
    const Instruction *_Atomic entry; /* Published; until then, an instruction that publishes it. */
    const Code *_Atomic code;         /* Published. */
    const Class *holder;
    /* These two follow from the holder, and save a load on every call. */
    uint32_t holder_id;
    /* Where its links start: from its holder's ClassState or, if this is negative, from the Method
     * itself, since shared_links lie before the methods. */
    int32_t links_offset;
    uint32_t dispatch_index; /* In the vtable; for an interface, its own index in an itable. */
    uint32_t key;            /* See method_key. */
    uint16_t frame_slots;    /* UINT16_MAX if it needs more, and so cannot be translated. */
    uint16_t index;          /* Among its holder's methods. */
    uint16_t flags;
    uint16_t traits;
};

/* How the collector finds an object's size and references. */
typedef enum {
    LAYOUT_INSTANCE,
    LAYOUT_REFERENCE, /* An instance whose referent is not listed in ref_offsets. */
    LAYOUT_PRIMITIVE_ARRAY,
    LAYOUT_REFERENCE_ARRAY,
    LAYOUT_CLASS_STATE,
    LAYOUT_NONE, /* A primitive type. */
} Layout;

typedef enum { STRENGTH_SOFT, STRENGTH_WEAK, STRENGTH_FINAL, STRENGTH_PHANTOM } Strength;

enum {
    CLASS_HIDDEN = 1 << 0,
    CLASS_FINALIZABLE = 1 << 1,
    CLASS_CLONEABLE = 1 << 2,
    CLASS_HAS_DEFAULTS = 1 << 3, /* An interface that declares a concrete instance method. */
    CLASS_TRUSTED = 1 << 4,      /* From the JDK, and so not verified. */
    CLASS_UNCHECKED = 1 << 5,    /* A reflection accessor, exempt from access control. */
    CLASS_IN_IMAGE = 1 << 6,     /* Of the JDK's image, though an agent may have altered it. */
    CLASS_RECORD = 1 << 7,
    CLASS_LOADER = 1 << 8,
    CLASS_RELAY = 1 << 9, /* See method_is_relay. */
    /* A class of the image that is private, since an agent changed it or a supertype as it loaded;
     * or a subclass of one. Its fields need not be where they are in other isolates. */
    CLASS_ALTERED = 1 << 10,
};

/* Says which loader defined a class, in a way that holds in every isolate that has the class: no
 * two loaders of one isolate ever have the same key. A custom loader's key follows from its class,
 * the name that it was first used for and how many such loaders came before it, so it is the same
 * in every run. Past 64 such loaders, keys are counted from LOADER_FIRST_PRIVATE instead; see
 * classes/registry.c. */
enum {
    LOADER_BOOT,
    LOADER_PLATFORM,
    LOADER_APP,
    LOADER_FIRST_CUSTOM,
    LOADER_FIRST_PRIVATE = 1 << 16,
};

typedef struct {
    uint32_t id;
    uint32_t itable_start;
} InterfaceEntry;

typedef struct SlotGroup SlotGroup;

enum { DISPLAY_DEPTH = 8 };

struct Class {
    uint32_t id;
    uint32_t instance_size;
    uint8_t layout;
    uint8_t strength;      /* For LAYOUT_REFERENCE. */
    uint8_t element_shift; /* For arrays. */
    char kind;             /* A primitive type's descriptor; 'L' for all others. */
    uint16_t flags;
    uint16_t traits;
    const Method *const *_Atomic vtable; /* Both published when the class is first prepared. */
    const Method *const *_Atomic itable;
    const InterfaceEntry *all_interfaces; /* Inherited ones too. */
    uint32_t all_interface_count;
    uint32_t depth; /* How many superclasses it has. */
    /* The ids of its superclasses from the root down, then its own, as far as they fit. */
    uint32_t display[DISPLAY_DEPTH];
    /* Its own place in a subclass's display; DISPLAY_DEPTH if a subtype test needs more. */
    uint32_t display_index;
    /* The id of the class whose holds keep this one alive: its own or, for an array that shares its
     * component's space, the component's owner. 0 if it never unloads. */
    uint32_t owner_id;
    const uint32_t *ref_offsets;
    uint32_t ref_count;
    uint32_t loader_key;

    const char *name;      /* With slashes; an array's is its descriptor; "int" for int. */
    const ClassFile *file; /* NULL for arrays and primitive types. */
    const char *module;    /* For a class from the JDK image, its module's name. */
    Space *space;
    const Class *super; /* The root class for interfaces and arrays too. */
    const Class *const *interfaces;
    const Class *component;   /* NULL unless it is an array. */
    const Class *original;    /* NULL unless it is a version; see classes/versions.h. */
    const Class *array_class; /* Published, unless it is deep; see classes/array_class.h. */
    const Field *fields;      /* In file order, then the VM's own. */
    const Method *methods;    /* In file order. */
    const Method *initializer;
    const uint16_t *method_table; /* By key, with linear probing: a method's index plus one. */
    uint32_t method_table_mask;
    uint32_t interface_count;
    uint32_t field_count; /* Without the VM's own. */
    uint32_t injected_count;
    uint32_t method_count;
    uint32_t vtable_length;
    uint32_t itable_length;
    uint32_t fields_end; /* Where a subclass's fields may start. */

    const SlotGroup *pool_slots; /* See classes/slots.h. */
    const Link *shared_links;    /* For java.base, whose links are the same in every isolate. */
    uint32_t state_size;         /* These describe its ClassState. */
    uint32_t state_ref_count;
    uint32_t constants_offset;
    uint32_t links_offset;

    const Class *deep_array; /* These two belong to class.c. */
    const Class *next_to_free;
    uint64_t serial;     /* Unlike id, it is never reused. */
    SharedClass *shared; /* See classes/sharing.h; NULL if no other isolate may take it. */
    const Verification *verification; /* See classes/verification.c. */
};

/* Ids are process-wide. 0 is never used. */
enum { MAX_CLASSES = 1 << 22 };
extern const Class *_Atomic class_table[MAX_CLASSES];

/* Gives cls an id, and sets its owner_id if it has a space of its own. class_table then maps the id
 * to cls, and such a class pins the classes that it is made from. False if no id is left. */
bool class_id_acquire(const Class *cls);

uint32_t class_ids_left(void);

/* For a cache file: the first notes all classes in the method area, and the second gives them their
 * ids and holds again in a later process. No isolate may be running. False when out of memory. */
bool class_table_save(void);
void class_table_restore(void);

/* All ids given out so far are below this. */
uint32_t class_id_limit(void);

/* A class outside the method area is alive while it has users, which retain and release count.
 * Whoever derived the class is the first user, and whoever may hand it to Java code, such as an
 * isolate, is another. A pin keeps only the metadata and id valid, for a subclass or compiled code
 * that names the class. When the last user and the last pin are gone the class is freed, together
 * with the array classes in its space. Any thread may call these, on any class. */
void class_retain(const Class *cls);
void class_release(const Class *cls);
void class_pin(const Class *cls);
void class_unpin(const Class *cls);
bool class_is_dead(const Class *cls);

/* Pins whichever class has this id now. NULL if there is none, or it is dead. It may be half made
 * unless it is an array or has a state in the caller's isolate. */
const Class *class_pin_by_id(uint32_t id);

/* Becomes a user of the deep array class of component. NULL if there is none, or it is dead. */
const Class *class_retain_deep_array(const Class *component);

/* The type that the code of cls belongs to. Only the holder of a running method can be a version.
 */
static inline const Class *class_identity(const Class *cls)
{
    return cls->original ? cls->original : cls;
}

static inline bool class_is_interface(const Class *cls)
{
    return (cls->flags & ACC_INTERFACE) != 0;
}

static inline bool class_is_array(const Class *cls)
{
    return cls->component != NULL;
}

/* See classes/array_class.h. */
static inline bool class_is_deep_array(const Class *cls)
{
    return cls->component && cls->space != cls->component->space;
}

static inline bool class_is_primitive(const Class *cls)
{
    return cls->kind != 'L';
}

/* What is left of an array type without its dimensions; any other type itself. */
const Class *class_element(const Class *cls);
int class_dimensions(const Class *cls);

bool class_is_subtype_slow(const Class *cls, const Class *target);

/* Whether a value of type cls may be assigned to target (JVMS 6.5, checkcast). */
static inline bool class_is_subtype(const Class *cls, const Class *target)
{
    if (cls == target)
        return true;
    if (target->display_index < DISPLAY_DEPTH)
        return cls->display[target->display_index] == target->id;
    return class_is_subtype_slow(cls, target);
}

/* The length of a class name's package part, without the last slash. */
size_t class_package_length(const char *name);

/* Whether two classes are in the same run-time package (JVMS 5.3). */
bool class_same_package(const Class *a, const Class *b);

/* A hash that methods with the same name and descriptor share. */
uint32_t method_key(const char *name, const char *descriptor);

/* These look only at what cls declares. A field's descriptor may be NULL, to match any. */
const Method *class_declared_method(const Class *cls, const char *name, const char *descriptor);
const Method *class_method_with_key(const Class *cls, uint32_t key, const char *name,
                                    const char *descriptor);
const Field *class_declared_field(const Class *cls, const char *name, const char *descriptor);

/* The source line of the instruction at bci. -1 if it is unknown, or bci is negative. */
int method_line_number(const Method *method, int bci);

static inline uint32_t method_index(const Method *method)
{
    return method->index;
}

static inline MethodInfo method_info(const Method *method)
{
    return classfile_method(method->holder->file, method->index);
}

/* Whether it only passes on its caller's request to load or initialise a class, as a loader or
 * reflection does. */
static inline bool method_is_relay(const Method *method)
{
    return !(method->traits & METHOD_CLASS_INITIALIZER) &&
           ((method->traits & METHOD_HIDDEN) || (method->holder->traits & CLASS_RELAY));
}

static inline const char *method_name(const Method *method)
{
    const ClassFile *file = method->holder->file;
    return constant_utf8(file, file->methods[method->index].name);
}

static inline const char *method_descriptor(const Method *method)
{
    const ClassFile *file = method->holder->file;
    return constant_utf8(file, file->methods[method->index].descriptor);
}

/* The method must not be native or abstract. */
static inline const uint8_t *method_bytecode(const Method *method)
{
    const ClassFile *file = method->holder->file;
    return file->body.data + file->methods[method->index].code + BYTECODE_OFFSET;
}

/* The field must not be one that the VM adds. */
static inline FieldInfo field_info(const Field *field)
{
    return classfile_field(field->holder->file, (size_t)(field - field->holder->fields));
}

static inline bool field_is_injected(const Field *field)
{
    return field >= field->holder->fields + field->holder->field_count;
}

/* A number that identifies a method, for storing in the heap. Whoever stores such a number must
 * also keep the method's holder reachable. */
static inline uint64_t method_id(const Method *method)
{
    return (uint64_t)method->holder_id << 32 | method_index(method);
}

static inline const Method *method_by_id(uint64_t id)
{
    return &class_table[id >> 32]->methods[(uint32_t)id];
}

#endif
