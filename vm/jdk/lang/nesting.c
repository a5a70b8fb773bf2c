/* java.lang.Class: inner classes, nests and sealed hierarchies (JVMS 4.7.6, 4.7.7, 4.7.28-31). */
#include "jdk/lang/nesting.h"
#include "classes/access.h"
#include "classes/loader.h"
#include "classfile/attribute.h"
#include "jdk/lang/build.h"
#include "runtime/describe.h"
#include "runtime/intern.h"

#include <string.h>

enum {
    ACC_VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED,
    ACC_CLASS_MODIFIERS = ACC_VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_INTERFACE | ACC_ABSTRACT |
                          ACC_SYNTHETIC | ACC_ANNOTATION | ACC_ENUM,
};

/* An attribute that is a count followed by entries of one size. */
typedef struct {
    const uint8_t *entries; /* NULL if the attribute is absent. */
    unsigned count;
} Table;

static Table class_table_named(const Class *cls, const char *name)
{
    Bytes body = cls->file ? attribute_find(cls->file, cls->file->attributes, name) : (Bytes){0};
    return body.data ? (Table){body.data + 2, read_u16(body.data)} : (Table){0};
}

/* Pool indexes, any of which may be 0, and flags. */
typedef struct {
    uint16_t inner;
    uint16_t outer;
    uint16_t name;
    uint16_t flags;
} InnerClass;

static InnerClass inner_class_at(Table table, size_t index)
{
    const uint8_t *p = table.entries + 8 * index;
    return (InnerClass){read_u16(p), read_u16(p + 2), read_u16(p + 4), read_u16(p + 6)};
}

static bool entry_names(const Class *from, unsigned index, const Class *cls)
{
    return index && strcmp(constant_text(from->file, index), cls->file->name) == 0;
}

/* What `from` says about cls as an inner class; all zero if nothing. */
static InnerClass inner_class_entry(const Class *from, const Class *cls)
{
    Table table = class_table_named(from, "InnerClasses");
    for (unsigned i = 0; i < table.count; i++) {
        InnerClass entry = inner_class_at(table, i);
        if (entry_names(from, entry.inner, cls))
            return entry;
    }
    return (InnerClass){0};
}

static const Class *load_entry(Thread *t, const Class *from, unsigned index)
{
    return loader_load_for(t, from, constant_text(from->file, index));
}

static bool check_outer_agrees(Thread *t, const Class *outer, const Class *inner)
{
    if (outer->file && inner->file && !(inner->traits & CLASS_HIDDEN)) {
        InnerClass entry = inner_class_entry(outer, inner);
        if (entry_names(outer, entry.outer, outer) && load_entry(t, outer, entry.inner) == inner)
            return true;
    }
    exception_throw(t, JDK_INCOMPATIBLE_CLASS_CHANGE_ERROR,
                    "%s and %s disagree on InnerClasses attribute", describe_class(t, outer),
                    describe_class(t, inner));
    return false;
}

uint16_t nesting_modifiers(const Class *cls)
{
    if (class_is_primitive(cls))
        return ACC_PUBLIC | ACC_ABSTRACT | ACC_FINAL;
    if (class_is_array(cls))
        return (nesting_modifiers(class_element(cls)) & ACC_VISIBILITY) | ACC_ABSTRACT | ACC_FINAL;
    InnerClass entry = inner_class_entry(cls, cls);
    unsigned flags = entry.inner ? entry.flags : cls->file->flags;
    if (flags & ACC_INTERFACE) /* Early compilers left ACC_ABSTRACT out. */
        flags |= ACC_ABSTRACT;
    return flags & ACC_CLASS_MODIFIERS;
}

static int32_t get_modifiers(UNUSED Thread *t, Handle self)
{
    return nesting_modifiers(mirror_class(handle_get(self)));
}

static Object *get_declaring_class(Thread *t, Handle self)
{
    const Class *cls = mirror_class(handle_get(self));
    InnerClass entry = inner_class_entry(cls, cls);
    if (!entry.outer)
        return NULL;
    const Class *outer = load_entry(t, cls, entry.outer);
    return outer && check_outer_agrees(t, outer, cls) ? class_mirror(t, outer) : NULL;
}

static Object *get_simple_binary_name(Thread *t, Handle self)
{
    const Class *cls = mirror_class(handle_get(self));
    InnerClass entry = inner_class_entry(cls, cls);
    return entry.name ? intern_utf8(t, constant_utf8(cls->file, entry.name)) : NULL;
}

static Object *get_declared_classes(Thread *t, Handle self)
{
    const Class *cls = mirror_class(handle_get(self));
    Table table = class_table_named(cls, "InnerClasses");
    Handle result = build_array(t, known.mirror, table.count);
    int32_t count = 0;
    for (unsigned i = 0; i < table.count && !exception_pending(t); i++) {
        InnerClass entry = inner_class_at(table, i);
        if (!entry.inner || !entry_names(cls, entry.outer, cls))
            continue;
        const Class *inner = load_entry(t, cls, entry.inner);
        if (inner && check_outer_agrees(t, cls, inner))
            build_element(t, result, count++, class_mirror(t, inner));
    }
    return exception_pending(t) ? NULL : build_prefix(t, result, count);
}

/* The enclosing class, and the method's name and descriptor if there is one. */
static Object *get_enclosing_method(Thread *t, Handle self)
{
    const Class *cls = mirror_class(handle_get(self));
    const ClassFile *file = cls->file;
    Bytes body = file ? attribute_find(file, file->attributes, "EnclosingMethod") : (Bytes){0};
    if (!body.data)
        return NULL;
    Handle result = build_array(t, known.object, 3);
    if (!handle_get(result) ||
        !build_element(t, result, 0, build_mirror(t, load_entry(t, cls, read_u16(body.data)))))
        return NULL;
    unsigned method = read_u16(body.data + 2);
    Constant pair = file->constants[method];
    if (method && build_element(t, result, 1, string_new(t, constant_utf8(file, pair.first))))
        build_element(t, result, 2, string_new(t, constant_utf8(file, pair.second)));
    return handle_get(result);
}

static const Class *nest_host(Thread *t, const Class *cls)
{
    return cls->file ? access_nest_host(t, cls) : cls;
}

static Object *get_nest_host(Thread *t, Handle self)
{
    return build_mirror(t, nest_host(t, mirror_class(handle_get(self))));
}

static bool are_nest_mates(Thread *t, Handle a, Handle b)
{
    const Class *host = nest_host(t, mirror_class(handle_get(a)));
    return host && host == nest_host(t, mirror_class(handle_get(b)));
}

/* The classes in a table, without those that cannot be loaded. If a nest host is given, it comes
 * first, and classes that have another nest host are left out too. */
static Object *listed_classes(Thread *t, const Class *from, Table table, const Class *host)
{
    Handle result = build_array(t, known.mirror, table.count + 1);
    int32_t count = 0;
    if (host && handle_get(result))
        build_element(t, result, count++, class_mirror(t, host));
    for (size_t i = 0; i < table.count && !exception_pending(t); i++) {
        const Class *cls = load_entry(t, from, read_u16(table.entries + 2 * i));
        if (!cls && !exception_is(t, JDK_VIRTUAL_MACHINE_ERROR))
            exception_catch(t);
        if (cls && cls->file && (!host || nest_host(t, cls) == host))
            build_element(t, result, count++, class_mirror(t, cls));
    }
    return exception_pending(t) ? NULL : build_prefix(t, result, count);
}

static Object *get_nest_members(Thread *t, Handle self)
{
    const Class *host = nest_host(t, mirror_class(handle_get(self)));
    if (!host)
        return NULL;
    bool is_hidden = (host->traits & CLASS_HIDDEN) != 0;
    Table members = is_hidden ? (Table){0} : class_table_named(host, "NestMembers");
    return listed_classes(t, host, members, host);
}

static Object *get_permitted_subclasses(Thread *t, Handle self)
{
    const Class *cls = mirror_class(handle_get(self));
    Table permitted = class_table_named(cls, "PermittedSubclasses");
    return permitted.entries ? listed_classes(t, cls, permitted, NULL) : NULL;
}

static const Native mirror_natives[] = {
    NATIVE("getModifiers()I", get_modifiers),
    NATIVE("getDeclaringClass0()L", get_declaring_class),
    NATIVE("getSimpleBinaryName0()L", get_simple_binary_name),
    NATIVE("getDeclaredClasses0()L", get_declared_classes),
    NATIVE("getEnclosingMethod0()L", get_enclosing_method),
    NATIVE("getNestHost0()L", get_nest_host),
    NATIVE("getNestMembers0()L", get_nest_members),
    NATIVE("getPermittedSubclasses0()L", get_permitted_subclasses),
};

static const Native reflection_natives[] = {
    NATIVE("areNestMates(LL)Z", are_nest_mates),
};

const NativeClass nesting_natives[] = {
    NATIVE_CLASS(JDK_CLASS, mirror_natives),
    NATIVE_CLASS("jdk/internal/reflect/Reflection", reflection_natives),
    {0},
};
