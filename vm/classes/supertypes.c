#include "classes/supertypes.h"

#include <string.h>

#include "classes/access.h"
#include "classes/dispatch.h"
#include "classfile/attribute.h"
#include "runtime/class_state.h"
#include "runtime/describe.h"
#include "runtime/exception.h"

#define REFUSE(t, ...) (exception_throw(t, JDK_INCOMPATIBLE_CLASS_CHANGE_ERROR, __VA_ARGS__), false)

bool supertypes_check_interface(Thread *t, const ClassFile *file, const Class *interface)
{
    return class_is_interface(interface) ||
           REFUSE(t, "class %s can not implement %s, because it is not an interface (%s)",
                  describe_name(t, file->name), describe_class(t, interface),
                  describe_location(t, interface));
}

static bool is_permitted(const Thread *t, const Class *cls, const Class *supertype)
{
    const ClassFile *file = supertype->file;
    Bytes permitted = attribute_find(file, file->attributes, "PermittedSubclasses");
    if (!permitted.data)
        return true;
    if (class_module(t, cls) != class_module(t, supertype) ||
        (!(cls->flags & ACC_PUBLIC) && !class_same_package(cls, supertype)))
        return false;
    for (size_t i = 1; i <= read_u16(permitted.data); i++)
        if (strcmp(constant_text(file, read_u16(permitted.data + 2 * i)), cls->name) == 0)
            return true;
    return false;
}

static bool check_superclass(Thread *t, const Class *cls)
{
    const char *problem = NULL;
    if (class_is_interface(cls->super))
        return REFUSE(t, "class %s has interface %s as super class", describe_class(t, cls),
                      describe_class(t, cls->super));
    if (cls->super->flags & ACC_FINAL)
        problem = "final";
    else if (!is_permitted(t, cls, cls->super))
        problem = "sealed";
    if (problem)
        return REFUSE(t, "class %s cannot inherit from %s class %s", describe_class(t, cls),
                      problem, describe_class(t, cls->super));
    return access_check_supertype(t, cls, cls->super);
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
        if (!is_permitted(t, cls, interface))
            return REFUSE(t, "class %s cannot %s sealed interface %s", describe_class(t, cls),
                          class_is_interface(cls) ? "extend" : "implement",
                          describe_class(t, interface));
        if (!access_check_supertype(t, cls, interface))
            return false;
    }
    return check_final_methods(t, cls);
}
