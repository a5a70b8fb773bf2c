/* Class loaders: their natives, and the VM's calls to them. */
#include <string.h>

#include "classes/access.h"
#include "classes/define.h"
#include "classes/link.h"
#include "classes/loader.h"
#include "classes/registry.h"
#include "jdk/lang/build.h"
#include "runtime/describe.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/resources/mappings.h"
#include "runtime/timing/timeline.h"

/* The flags of ClassLoader.defineClass0. */
enum { DEFINE_NESTMATE = 1, DEFINE_HIDDEN = 2, DEFINE_STRONG = 4 };

Object *library_load_class(Thread *t, Handle loader, const char *name)
{
    HANDLE_SCOPE(t);
    Object *binary_name = string_new(t, describe_name(t, name));
    return call_virtual(t, handle_get(loader), "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;",
                        binary_name)
        .l;
}

bool library_check_package_access(Thread *t, const Class *from, const Class *cls)
{
    if (from->loader_key == LOADER_BOOT || !cls->file || !jdk.system_security ||
        !FIELD(class_state_peek(t, jdk.system), Ref, jdk.system_security))
        return true;
    const Object *own_mirror = ref_load(t, &class_state_peek(t, from)->mirror);
    HANDLE_SCOPE(t);
    Handle domain = handle_new(t, object_get_ref(t, own_mirror, jdk.mirror_domain));
    Object *mirror = handle_get(domain) ? class_mirror(t, cls) : NULL;
    if (mirror && object_get_ref(t, mirror, jdk.mirror_domain) != handle_get(domain))
        call_method(
            t,
            class_declared_method(jdk.loader, "checkPackageAccess",
                                  "(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V"),
            (Value[]){{.l = class_loader(t, from)}, {.l = mirror}, {.l = handle_get(domain)}});
    return !exception_pending(t);
}

/* A binary name with slashes, in scratch memory; NULL if the string is null or too long. */
static char *internal_name(Thread *t, Handle string)
{
    bool is_name = handle_get(string) && string_fits_name(t, handle_get(string));
    char *name = is_name ? string_to_modified_utf8(t, handle_get(string)) : NULL;
    for (char *dot = name; dot && (dot = strchr(dot, '.'));)
        *dot = '/';
    return name;
}

static char *name_to_define(Thread *t, Handle string)
{
    if (handle_get(string))
        loader_check_name(t, string, JDK_NO_CLASS_DEF_FOUND_ERROR);
    return internal_name(t, string);
}

/* If the bytes lack the class file's magic number, only the header is copied: that is enough for
 * the parser to refuse them. */
static Bytes copy_class_file(Thread *t, Handle array, int32_t offset, int32_t length)
{
    enum { HEADER_BYTES = 8 };
    const Object *bytes = handle_get(array);
    if (bytes && offset >= 0 && length > HEADER_BYTES && length <= array_length(bytes) - offset &&
        read_u32(ARRAY_DATA(bytes, const uint8_t) + offset) != CLASSFILE_MAGIC)
        length = HEADER_BYTES;
    return native_copy_bytes(t, array, offset, length);
}

static Object *define_named(Thread *t, Handle loader, Handle name, Bytes bytes, Handle domain,
                            const Object *source)
{
    Definition definition = {.loader = loader, .bytes = bytes, .domain = domain};
    definition.source = source ? string_to_utf8(t, source, NULL) : NULL;
    definition.name = name_to_define(t, name);
    return exception_pending(t) ? NULL : define_class(t, &definition);
}

static Object *define_from_array(Thread *t, Handle loader, Handle name, Handle array,
                                 int32_t offset, int32_t length, Handle domain, Handle source)
{
    Bytes bytes = copy_class_file(t, array, offset, length);
    return define_named(t, loader, name, bytes, domain, handle_get(source));
}

static Object *define_from_buffer(Thread *t, Handle loader, Handle name, Handle buffer,
                                  int32_t offset, int32_t length, Handle domain, Handle source)
{
    const uint8_t *start = JDK_FIELD(handle_get(buffer), const uint8_t *, "address");
    uint8_t *copy = scratch_alloc(t, (size_t)length);
    if (!copy || !mappings_copy(t, copy, start + offset, (size_t)length))
        return NULL;
    return define_named(t, loader, name, (Bytes){copy, (uint32_t)length}, domain,
                        handle_get(source));
}

static Object *define_unsafely(Thread *t, UNUSED Handle self, Handle name, Handle array,
                               int32_t offset, int32_t length, Handle loader, Handle domain)
{
    return define_named(t, loader, name, copy_class_file(t, array, offset, length), domain, NULL);
}

static Object *define_by_lookup(Thread *t, Handle loader, Handle lookup, Handle name, Handle array,
                                int32_t offset, int32_t length, Handle domain, bool initialize,
                                int32_t flags, Handle data)
{
    if (!exception_require(t, lookup))
        return NULL;
    const Class *neighbour = mirror_class(handle_get(lookup));
    Definition definition = {
        .loader = loader,
        .name = name_to_define(t, name),
        .bytes = copy_class_file(t, array, offset, length),
        .source = describe_class(t, neighbour),
        .domain = domain,
        .data = data,
        .is_hidden = flags & DEFINE_HIDDEN,
        .is_strong = flags & DEFINE_STRONG,
    };
    if ((flags & DEFINE_NESTMATE) && !exception_pending(t))
        definition.nest_host = access_nest_host(t, neighbour);
    Handle mirror = handle_new(t, exception_pending(t) ? NULL : define_class(t, &definition));
    if (!handle_get(mirror))
        return NULL;
    const Class *cls = mirror_class(handle_get(mirror));
    if (initialize)
        class_initialize(t, cls, TRIGGER_REFLECTION);
    else
        class_link(t, cls);
    return handle_get(mirror);
}

static Object *find_boot_class(Thread *t, Handle string)
{
    const char *name = internal_name(t, string);
    const Class *cls = name && *name != '[' ? loader_find_boot(t, name) : NULL;
    return cls ? class_mirror(t, cls) : NULL;
}

static Object *find_loaded_class(Thread *t, Handle loader, Handle string)
{
    const char *name = internal_name(t, string);
    const Class *cls = name ? loader_find_loaded(t, handle_get(loader), name) : NULL;
    if (name && !cls)
        timeline_request_from_java(t, name);
    return cls ? class_mirror(t, cls) : NULL;
}

/* Fills in the names and on/off flags of the assertion rules (-ea, -da), either for classes or for
 * packages. */
static void list_rules(Thread *t, bool packages, Handle names, Handle flags)
{
    const Options *options = t->isolate->options;
    size_t count = 0;
    for (size_t i = 0; i < options->assertion_rule_count; i++)
        count += options->assertion_rules[i].is_package == packages;
    handle_set(names, heap_alloc_refs(t, known.string, (int64_t)count));
    if (handle_get(names))
        handle_set(flags, heap_alloc_primitives(t, 'Z', (int64_t)count));
    for (size_t i = 0, at = 0; i < options->assertion_rule_count && !exception_pending(t); i++) {
        const AssertionRule *rule = &options->assertion_rules[i];
        if (rule->is_package == packages && build_element(t, names, at, string_new(t, rule->name)))
            ARRAY_DATA(handle_get(flags), bool)[at++] = rule->enabled;
    }
}

static Object *retrieve_directives(Thread *t)
{
    Handle directives = build_object(t, JDK_LOAD(t, "java/lang/AssertionStatusDirectives"));
    Handle names = handle_new(t, NULL);
    Handle flags = handle_new(t, NULL);
    if (exception_pending(t))
        return NULL;
    JDK_FIELD(handle_get(directives), bool, "deflt") = t->isolate->options->user_assertions;
    list_rules(t, false, names, flags);
    BUILD_SET(t, directives, "classes", handle_get(names));
    BUILD_SET(t, directives, "classEnabled", handle_get(flags));
    if (!exception_pending(t))
        list_rules(t, true, names, flags);
    BUILD_SET(t, directives, "packages", handle_get(names));
    BUILD_SET(t, directives, "packageEnabled", handle_get(flags));
    return handle_get(directives);
}

static const Native natives[] = {
    NATIVE_NOTHING("registerNatives()V"),
    NATIVE("defineClass0(LLLLIILZIL)L", define_by_lookup),
    NATIVE("defineClass1(LLLIILL)L", define_from_array),
    NATIVE("defineClass2(LLLIILL)L", define_from_buffer),
    NATIVE("findBootstrapClass(L)L", find_boot_class),
    NATIVE("findLoadedClass0(L)L", find_loaded_class),
    NATIVE("retrieveDirectives()L", retrieve_directives),
};

static const Native unsafe[] = {
    NATIVE("defineClass0(LLIILL)L", define_unsafely),
};

const NativeClass loader_natives[] = {
    NATIVE_CLASS("java/lang/ClassLoader", natives),
    NATIVE_CLASS("jdk/internal/misc/Unsafe", unsafe),
    {0},
};
