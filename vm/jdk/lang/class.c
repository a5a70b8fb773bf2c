/* java.lang.Class: finding classes, and what a class says about itself. */
#include "classes/array_class.h"
#include "classes/link.h"
#include "classes/loader.h"
#include "classes/versions.h"
#include "classfile/attribute.h"
#include "jdk/lang/arraycopy.h"
#include "jdk/lang/build.h"
#include "runtime/describe.h"
#include "runtime/isolate.h"
#include "runtime/library.h"

#include <string.h>

enum { MAX_DIMENSIONS = 255 };

static const Class *class_of(Handle mirror)
{
    return mirror_class(handle_get(mirror));
}

static bool is_plain_name(const char *name, size_t length)
{
    return length > 0 && name[0] != '/' && strcspn(name, ";[") == length && !strstr(name, "//");
}

static bool is_class_name(const char *name)
{
    size_t dimensions = strspn(name, "[");
    const char *element = name + dimensions;
    size_t length = strlen(element);
    if (dimensions == 0)
        return is_plain_name(name, length);
    if (dimensions > MAX_DIMENSIONS)
        return false;
    if (*element == 'L')
        return element[length - 1] == ';' && is_plain_name(element + 1, length - 2);
    return length == 1 && strchr("ZBCSIJFD", *element);
}

static Object *for_name(Thread *t, Handle binary_name, bool initialize, Handle loader,
                        Handle caller)
{
    if (!exception_require(t, binary_name) ||
        !loader_check_name(t, binary_name, JDK_CLASS_NOT_FOUND_EXCEPTION))
        return NULL;
    char *name = string_to_modified_utf8(t, handle_get(binary_name));
    if (!name)
        return NULL;
    bool had_slash = strchr(name, '/') != NULL;
    for (char *dot = name; !had_slash && (dot = strchr(dot, '.'));)
        *dot = '/';
    if (had_slash || !is_class_name(name)) {
        exception_throw(t, JDK_CLASS_NOT_FOUND_EXCEPTION, "%s", name);
        return NULL;
    }
    const Class *cls = loader_load(t, loader, name);
    Handle mirror = handle_new(t, build_mirror(t, cls));
    if (!handle_get(mirror))
        return NULL;
    if (handle_get(caller) && handle_get(loader) &&
        !library_check_package_access(t, class_of(caller), cls))
        return NULL;
    if (initialize && !class_is_array(cls) && !class_initialize(t, cls, TRIGGER_REFLECTION))
        return NULL;
    return handle_get(mirror);
}

static Object *get_primitive_class(Thread *t, Handle name)
{
    char text[sizeof "boolean" + 1];
    if (!exception_require(t, name))
        return NULL;
    string_copy_utf8(t, handle_get(name), text, sizeof text);
    for (const char *kind = "ZBCSIJFDV"; *kind; kind++)
        if (strcmp(primitive_class(*kind)->name, text) == 0)
            return class_mirror(t, primitive_class(*kind));
    exception_throw_plain(t, JDK_CLASS_NOT_FOUND_EXCEPTION);
    return NULL;
}

static bool is_instance(UNUSED Thread *t, Handle self, Handle object)
{
    return handle_get(object) && object_is_instance(handle_get(object), class_of(self));
}

static bool is_assignable_from(Thread *t, Handle self, Handle other)
{
    if (!exception_require(t, other))
        return false;
    const Class *target = class_of(self);
    const Class *cls = class_of(other);
    if (class_is_primitive(target) || class_is_primitive(cls))
        return target == cls;
    return class_is_subtype(cls, target);
}

static bool is_interface(UNUSED Thread *t, Handle self)
{
    return class_is_interface(class_of(self));
}

static bool is_array(UNUSED Thread *t, Handle self)
{
    return class_is_array(class_of(self));
}

static bool is_primitive(UNUSED Thread *t, Handle self)
{
    return class_is_primitive(class_of(self));
}

static bool is_hidden(UNUSED Thread *t, Handle self)
{
    const Class *cls = class_of(self);
    return cls->file && (cls->traits & CLASS_HIDDEN);
}

static bool is_record(UNUSED Thread *t, Handle self)
{
    return (class_of(self)->traits & CLASS_RECORD) != 0;
}

static Object *init_class_name(Thread *t, Handle self)
{
    return build_class_name(t, class_of(self));
}

static Object *get_superclass(Thread *t, Handle self)
{
    const Class *cls = class_of(self);
    if (class_is_interface(cls) || class_is_primitive(cls) || !cls->super)
        return NULL;
    return class_mirror(t, cls->super);
}

static Object *get_interfaces(Thread *t, Handle self)
{
    const Class *cls = class_of(self);
    const Class *const of_arrays[] = {known.cloneable, known.serializable};
    const Class *const *interfaces = class_is_array(cls) ? of_arrays : cls->interfaces;
    size_t count = class_is_array(cls) ? COUNT_OF(of_arrays) : cls->interface_count;
    Handle result = build_array(t, known.mirror, (int64_t)count);
    for (size_t i = 0; i < count && !exception_pending(t); i++)
        build_element(t, result, i, class_mirror(t, interfaces[i]));
    return handle_get(result);
}

static Object *get_signers(Thread *t, Handle self)
{
    Object *signers = object_get_ref(t, handle_get(self), jdk.mirror_signers);
    return signers ? array_clone(t, handle_new(t, signers)) : NULL;
}

static void set_signers(Thread *t, Handle self, Handle signers)
{
    if (class_of(self)->file)
        object_set_ref(t, handle_get(self), jdk.mirror_signers, handle_get(signers));
}

static Object *get_protection_domain(Thread *t, Handle self)
{
    return object_get_ref(t, handle_get(self), jdk.mirror_domain);
}

static Object *get_generic_signature(Thread *t, Handle self)
{
    const Class *cls = versions_newest(t, class_of(self));
    return cls->file ? build_signature(t, cls, cls->file->attributes) : NULL;
}

static Object *class_attribute(Thread *t, const Class *cls, const char *name)
{
    cls = versions_newest(t, cls);
    return cls->file ? build_attribute(t, cls, cls->file->attributes, name) : NULL;
}

static Object *get_raw_annotations(Thread *t, Handle self)
{
    return class_attribute(t, class_of(self), "RuntimeVisibleAnnotations");
}

static Object *get_raw_type_annotations(Thread *t, Handle self)
{
    return class_attribute(t, class_of(self), "RuntimeVisibleTypeAnnotations");
}

/* How closely a rule fits a class, or 0 if it does not apply. */
static size_t assertion_rule_fit(const AssertionRule *rule, const char *name)
{
    size_t length = strlen(rule->name);
    if (!rule->is_package)
        return strcmp(rule->name, name) == 0 ? SIZE_MAX : 0;
    if (length == 0)
        return strchr(name, '.') ? 0 : 1;
    return strncmp(rule->name, name, length) == 0 && name[length] == '.' ? length : 0;
}

static bool desired_assertion_status(Thread *t, Handle mirror)
{
    const Options *options = t->isolate->options;
    const Class *cls = class_of(mirror);
    if (!cls->file)
        return false;
    bool enabled =
        cls->loader_key == LOADER_BOOT ? options->system_assertions : options->user_assertions;
    const char *name = options->assertion_rule_count ? describe_class(t, cls) : "";
    size_t best = 1;
    for (size_t i = 0; i < options->assertion_rule_count; i++) {
        size_t fit = assertion_rule_fit(&options->assertion_rules[i], name);
        if (fit >= best) {
            best = fit;
            enabled = options->assertion_rules[i].enabled;
        }
    }
    return enabled;
}

static int32_t get_class_access_flags(Thread *t, Handle mirror)
{
    if (!exception_require(t, mirror))
        return 0;
    const Class *cls = class_of(mirror);
    if (class_is_primitive(cls))
        return ACC_PUBLIC | ACC_ABSTRACT | ACC_FINAL;
    return cls->file ? cls->file->flags : 0;
}

static int32_t get_raw_access_flags(UNUSED Thread *t, Handle self)
{
    const Class *cls = class_of(self);
    return cls->file ? cls->file->flags : ACC_PUBLIC | ACC_ABSTRACT | ACC_FINAL;
}

static int32_t get_class_file_version(UNUSED Thread *t, Handle self)
{
    const ClassFile *file = class_of(self)->file;
    return file ? (int32_t)((uint32_t)file->minor << 16 | file->major) : classfile_newest_major;
}

static bool has_static_initializer(Thread *t, Handle mirror)
{
    const Class *cls = class_of(mirror);
    return cls->file && class_initialize(t, cls, TRIGGER_REFLECTION) && cls->initializer;
}

static const Native mirror_natives[] = {
    NATIVE_NOTHING("registerNatives()V"),
    NATIVE("forName0(LZLL)L", for_name),
    NATIVE("getPrimitiveClass(L)L", get_primitive_class),
    NATIVE("isInstance(L)Z", is_instance),
    NATIVE("isAssignableFrom(L)Z", is_assignable_from),
    NATIVE("isInterface()Z", is_interface),
    NATIVE("isArray()Z", is_array),
    NATIVE("isPrimitive()Z", is_primitive),
    NATIVE("isHidden()Z", is_hidden),
    NATIVE("isRecord0()Z", is_record),
    NATIVE("initClassName()L", init_class_name),
    NATIVE("getSuperclass()L", get_superclass),
    NATIVE("getInterfaces0()L", get_interfaces),
    NATIVE("getSigners()L", get_signers),
    NATIVE("setSigners(L)V", set_signers),
    NATIVE("getProtectionDomain0()L", get_protection_domain),
    NATIVE("getGenericSignature0()L", get_generic_signature),
    NATIVE("getRawAnnotations()L", get_raw_annotations),
    NATIVE("getRawTypeAnnotations()L", get_raw_type_annotations),
    NATIVE("getClassAccessFlagsRaw0()I", get_raw_access_flags),
    NATIVE("getClassFileVersion0()I", get_class_file_version),
    NATIVE("desiredAssertionStatus0(L)Z", desired_assertion_status),
};

static const Native reflection_natives[] = {
    NATIVE("getClassAccessFlags(L)I", get_class_access_flags),
};

static const Native controller_natives[] = {
    NATIVE("getProtectionDomain(L)L", get_protection_domain),
};

static const Native serialization_natives[] = {
    NATIVE_NOTHING("initNative()V"),
    NATIVE("hasStaticInitializer(L)Z", has_static_initializer),
};

const NativeClass class_natives[] = {
    NATIVE_CLASS(JDK_CLASS, mirror_natives),
    NATIVE_CLASS("jdk/internal/reflect/Reflection", reflection_natives),
    NATIVE_CLASS("java/security/AccessController", controller_natives),
    NATIVE_CLASS("java/io/ObjectStreamClass", serialization_natives),
    {0},
};
