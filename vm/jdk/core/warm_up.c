#include "jdk/core/warm_up.h"

#include <string.h>

#include "classes/constants.h"
#include "classes/link.h"
#include "classes/loader.h"
#include "classfile/attribute.h"
#include "jdk/core/common_classes.h"
#include "jdk/core/warm_reflection.h"
#include "jdk/native.h"
#include "jdk/release.h"
#include "runtime/isolate.h"

#define FUNCTION "Ljava/util/function/Function;"
#define COMPARATOR "Ljava/util/Comparator;"
#define LOCALE_CLASS "java/util/Locale"
#define REFLECTION_FACTORY "jdk/internal/reflect/ReflectionFactory"
#define PROPERTIES_CLASS "java/util/Properties"

typedef bool ClassStep(Thread *t, const Class *cls);

static void for_class(Thread *t, const char *name, ClassStep *step)
{
    const Class *cls = exception_pending(t) ? NULL : loader_find_boot(t, name);
    if (cls)
        step(t, cls);
}

static bool link_nest(Thread *t, const Class *host)
{
    Bytes members = attribute_find(host->file, host->file->attributes, "NestMembers");
    for (size_t i = 1; members.data && i <= read_u16(members.data); i++)
        for_class(t, constant_text(host->file, read_u16(members.data + 2 * i)), class_link);
    return !exception_pending(t) && class_link(t, host);
}

static void for_each_listed(Thread *t, const ClassNames *list, ClassStep *step)
{
    for (; list->package; list++) {
        for (const char *next = list->names; *next && !exception_pending(t);) {
            HANDLE_SCOPE(t);
            size_t length = strcspn(next, "* ");
            const char *name = scratch_printf(t, "%s/%.*s", list->package, (int)length, next);
            for_class(t, name, next[length] == '*' ? link_nest : step);
            next += length + strspn(next + length, "* ");
        }
    }
}

static bool initialize(Thread *t, const Class *cls)
{
    return class_initialize(t, cls, TRIGGER_VM);
}

/* Runs the initialisers that do read properties. Each such property is either part of the
 * template's key, or its effect is corrected by fix_up. The comparators are serialisable lambdas,
 * so making them also initialises the machinery of method handles. */
static void read_settings(Thread *t)
{
    Object *identity = call_static(t, "java/util/function/Function", "identity", "()" FUNCTION).l;
    Object *order =
        call_static(t, "java/util/Comparator", "comparing", "(" FUNCTION ")" COMPARATOR, identity)
            .l;
    call_virtual(t, order, "thenComparing", "(" COMPARATOR ")" COMPARATOR, order);
    if (release_is(IN_17))
        call_static(t, REFLECTION_FACTORY, "checkInitted", "()V");
    else
        call_static(t, REFLECTION_FACTORY, "config", "()L" REFLECTION_FACTORY "$Config;");
    for_class(t, "sun/security/util/Debug", initialize);
    for_class(t, "java/lang/ThreadLocal", initialize);
    for_class(t, "java/lang/invoke/StringConcatFactory", initialize);
    for_class(t, LOCALE_CLASS, initialize);
}

/* Returns the old value. */
static Handle replace_static(Thread *t, const char *class_name, const char *name, Handle value)
{
    Ref *field = native_static(t, loader_find_loaded(t, NULL, class_name), name);
    Handle old = handle_new(t, ref_decode(t, *field));
    ref_store(t, field, handle_get(value));
    return old;
}

/* Initialises classes_to_initialize with the properties and the locale taken away, so that an
 * initialiser that reads either makes the template fail. The stand-in Properties has itself as its
 * defaults, so a lookup overflows the stack. Null would not do, since some callers catch the
 * NullPointerException. */
static void initialize_blindly(Thread *t)
{
    HANDLE_SCOPE(t);
    Handle none = handle_new(t, NULL);
    Handle trap = handle_new(t, call_new(t, PROPERTIES_CLASS, "()V"));
    if (exception_pending(t))
        return;
    JDK_SET_REF(t, handle_get(trap), "defaults", handle_get(trap));
    replace_static(t, LOCALE_CLASS, "defaultLocale", none);
    Handle properties = replace_static(t, "java/lang/System", "props", trap);
    Handle saved = replace_static(t, "jdk/internal/misc/VM", "savedProps", none);
    for_each_listed(t, classes_to_initialize, initialize);
    if (release_is(UP_TO_21))
        for_each_listed(t, classes_to_initialize_up_to_21, initialize);
    if (release_is(FROM_21)) {
        for_each_listed(t, classes_to_initialize_from_21, initialize);
        warm_reflection(t);
    }
    replace_static(t, "java/lang/System", "props", properties);
    replace_static(t, "jdk/internal/misc/VM", "savedProps", saved);
}

static bool would_run_initializer(const Thread *t, const Class *cls)
{
    for (uint32_t i = 0; i < cls->all_interface_count; i++) {
        const Class *interface = class_table[cls->all_interfaces[i].id];
        if (interface->initializer && !class_is_initialized(t, interface))
            return true;
    }
    for (; cls && !class_is_initialized(t, cls); cls = cls->super)
        if (cls->initializer)
            return true;
    return false;
}

/* Resolves the class's string constants. Those with spaces are mostly messages, which few runs
 * need, so they are skipped unless the class is a resource bundle. */
static void resolve_strings(Thread *t, const Class *cls)
{
    bool is_bundle = native_class_extends(cls, "java/util/ResourceBundle");
    for (unsigned i = 1; i < cls->file->constant_count && !exception_pending(t); i++)
        if (cls->file->tags[i] == CONSTANT_STRING &&
            (is_bundle || !strchr(constant_text(cls->file, i), ' ')))
            constants_resolve(t, cls, i);
}

/* Makes each class's mirror, links it and, if no initialiser would run, initialises it and resolves
 * its strings. Otherwise every isolate would do so, and copy the page with the class's state. */
static void complete_classes(Thread *t)
{
    const ClassList *classes = &t->isolate->classes.list;
    for (uint32_t i = 0; i < classes->count && !exception_pending(t); i++) {
        const Class *cls = class_table[classes->ids[i]];
        if (!class_mirror(t, cls) || !cls->file || !class_link(t, cls))
            continue;
        if (would_run_initializer(t, cls) || initialize(t, cls))
            resolve_strings(t, cls);
    }
}

/* Caches each string's hash in the template, so that isolates do not copy pages to store it. */
static void store_hash(void *context, const Object *object)
{
    if (object_class(object) != known.string)
        return;
    StringChars chars = library_string_chars(context, object);
    uint32_t hash = 0;
    for (size_t i = 0; i < chars.length; i++)
        hash = 31 * hash + (chars.is_latin1 ? ((const uint8_t *)chars.data)[i]
                                            : ((const uint16_t *)chars.data)[i]);
    JDK_FIELD(object, uint32_t, "hash") = hash;
    JDK_FIELD(object, bool, "hashIsZero") = !hash;
}

bool warm_up(Thread *t)
{
    read_settings(t);
    initialize_blindly(t);
    for_each_listed(t, classes_to_link, class_link);
    complete_classes(t);
    if (exception_pending(t))
        return false;
    heap_visit_live(t, store_hash, t);
    return true;
}
