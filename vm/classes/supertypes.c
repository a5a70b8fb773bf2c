#include "classes/supertypes.h"

#include <string.h>

#include "classes/access.h"
#include "classes/dispatch.h"
#include "classfile/attribute.h"
#include "classfile/manners.h"
#include "runtime/class_state.h"
#include "runtime/describe.h"
#include "runtime/exception.h"
#include "runtime/library.h"
#include "runtime/strings.h"

#define REFUSE(t, ...) (exception_throw(t, JDK_INCOMPATIBLE_CLASS_CHANGE_ERROR, __VA_ARGS__), false)

bool supertypes_check_interface(Thread *t, const ClassFile *file, const Class *interface)
{
    return class_is_interface(interface) ||
           REFUSE(t, "class %s can not implement %s, because it is not an interface (%s)",
                  describe_name(t, file->name), describe_class(t, interface),
                  describe_location(t, interface));
}

static bool is_listed(const ClassFile *file, Bytes permitted, const char *name)
{
    for (size_t i = 1; i <= read_u16(permitted.data); i++)
        if (strcmp(constant_text(file, read_u16(permitted.data + 2 * i)), name) == 0)
            return true;
    return false;
}

static const char *module_name(Thread *t, const Class *cls)
{
    const Object *name = library_module_name(t, class_module(t, cls));
    const char *text = name ? string_to_utf8(t, name, NULL) : NULL;
    return text ? text : "unnamed module";
}

static const char *package_name(Thread *t, const Class *cls)
{
    const char *slash = strrchr(cls->name, '/');
    const char *text = scratch_printf(t, "%.*s", slash ? (int)(slash - cls->name) : 0, cls->name);
    return text ? text : "";
}

static const char *loader_name(Thread *t, const Class *cls)
{
    return describe_loader(t, class_loader(t, cls));
}

static bool check_permitted(Thread *t, const Class *cls, const Class *sealed)
{
    Bytes permitted = attribute_find(sealed->file, sealed->file->attributes, "PermittedSubclasses");
    if (!permitted.data)
        return true;
    bool shares_module = class_module(t, cls) == class_module(t, sealed);
    bool is_visible = (cls->flags & ACC_PUBLIC) || class_same_package(cls, sealed);
    if (shares_module && is_visible && is_listed(sealed->file, permitted, cls->name))
        return true;

    const char *name = describe_class(t, cls);
    const char *sealed_name = describe_class(t, sealed);
    if (!java_manners[EXPLAINS_SEALING])
        return REFUSE(t, "class %s cannot %s %s", name,
                      !class_is_interface(sealed) ? "inherit from sealed class"
                      : class_is_interface(cls)   ? "extend sealed interface"
                                                  : "implement sealed interface",
                      sealed_name);
    if (!shares_module)
        return REFUSE(t,
                      "Failed same module check: subclass %s is in module '%s' with loader %s, and "
                      "sealed class %s is in module '%s' with loader %s",
                      name, module_name(t, cls), loader_name(t, cls), sealed_name,
                      module_name(t, sealed), loader_name(t, sealed));
    if (!is_visible)
        return REFUSE(t,
                      "Failed same package check: non-public subclass %s is in package '%s' with "
                      "classloader %s, and sealed class %s is in package '%s' with classloader %s",
                      name, package_name(t, cls), loader_name(t, cls), sealed_name,
                      package_name(t, sealed), loader_name(t, sealed));
    return REFUSE(
        t, "Failed listed permitted subclass check: class %s is not a permitted subclass of %s",
        name, sealed_name);
}

static bool check_superclass(Thread *t, const Class *cls)
{
    if (class_is_interface(cls->super))
        return REFUSE(t, "class %s has interface %s as super class", describe_class(t, cls),
                      describe_class(t, cls->super));
    if (cls->super->flags & ACC_FINAL)
        return REFUSE(t, "class %s cannot inherit from final class %s", describe_class(t, cls),
                      describe_class(t, cls->super));
    return check_permitted(t, cls, cls->super) && access_check_supertype(t, cls, cls->super);
}

static bool check_final_methods(Thread *t, const Class *cls)
{
    for (const Method *method = cls->methods; method < cls->methods + cls->method_count; method++) {
        if ((method->flags & (ACC_STATIC | ACC_PRIVATE)) || (method->traits & METHOD_CONSTRUCTOR))
            continue;
        for (const Method *old = method; (old = dispatch_next_inherited(old));)
            if ((old->flags & ACC_FINAL) && dispatch_overrides(method, old))
                return REFUSE(t, "class %s overrides final method %s.%s%s", describe_class(t, cls),
                              describe_class(t, old->holder), method_name(old),
                              method_descriptor(old));
    }
    return true;
}

bool supertypes_check(Thread *t, const Class *cls)
{
    if (cls->super && !check_superclass(t, cls))
        return false;
    for (uint32_t i = cls->interface_count; i-- > 0;) {
        const Class *interface = cls->interfaces[i];
        if (!check_permitted(t, cls, interface) || !access_check_supertype(t, cls, interface))
            return false;
    }
    return check_final_methods(t, cls);
}
