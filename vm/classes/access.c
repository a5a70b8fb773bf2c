#include "classes/access.h"

#include <string.h>

#include "classes/failure.h"
#include "classes/registry.h"
#include "classes/resolve.h"
#include "classes/state.h"
#include "classfile/attribute.h"
#include "runtime/describe.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/library.h"
#include "runtime/strings.h"

typedef enum { ACCESS_OK, ACCESS_NOT_PUBLIC, ACCESS_NOT_READ, ACCESS_NOT_EXPORTED } ClassAccess;

static bool is_named(const Thread *t, const Object *module)
{
    return library_module_name(t, module) != NULL;
}

static const char *package_name(Thread *t, const Class *cls)
{
    return scratch_printf(t, "%.*s", (int)class_package_length(cls->name),
                          describe_name(t, cls->name));
}

/* The VM decides the common cases from its own tables, and asks the class library's module tables
 * about the rest. */
static ClassAccess class_access(Thread *t, const Class *from, const Class *target)
{
    if (class_identity(from) == target || class_is_primitive(target) ||
        (from->traits & CLASS_UNCHECKED) || (from->shared_links && target->shared_links))
        return ACCESS_OK;
    if (!(target->flags & ACC_PUBLIC))
        return class_same_package(from, target) ? ACCESS_OK : ACCESS_NOT_PUBLIC;
    Handle reader = handle_new(t, class_module(t, from));
    Handle module = handle_new(t, class_module(t, target));
    if (handle_get(reader) == handle_get(module))
        return ACCESS_OK;
    if (is_named(t, handle_get(reader)) && !target->shared_links &&
        !library_module_reads(t, handle_get(reader), handle_get(module)))
        return ACCESS_NOT_READ;

    Package package = registry_find_package(t, class_loader(t, target), target->name,
                                            class_package_length(target->name));
    if (!package.entry || package.is_exported)
        return ACCESS_OK;
    const char *name = package_name(t, target);
    return name && library_module_exports(t, module, name, reader) ? ACCESS_OK
                                                                   : ACCESS_NOT_EXPORTED;
}

static const char *module_words(Thread *t, const Class *cls)
{
    Object *module = class_module(t, cls);
    if (!is_named(t, module))
        return scratch_printf(t, "unnamed module @0x%x", (unsigned)object_identity_hash(t, module));
    const char *name = string_to_utf8(t, library_module_name(t, module), NULL);
    return name ? scratch_printf(t, "module %s", name) : NULL;
}

static void throw_for_module(Thread *t, const char *prefix, ClassAccess access, const Class *from,
                             const Class *target)
{
    const char *reader = exception_pending(t) ? NULL : module_words(t, from);
    const char *module = reader ? module_words(t, target) : NULL;
    const char *package = module ? package_name(t, target) : NULL;
    if (!package)
        return;
    const char *reason =
        access == ACCESS_NOT_READ
            ? scratch_printf(t, "%s does not read %s", reader, module)
            : scratch_printf(t, "%s does not export %s to %s", module, package, reader);
    if (reason)
        exception_throw(t, JDK_ILLEGAL_ACCESS_ERROR,
                        "%sclass %s (in %s) cannot access class %s (in %s) because %s", prefix,
                        describe_class(t, from), reader, describe_class(t, target), module, reason);
}

bool access_check_class(Thread *t, const Class *from, const Class *target)
{
    HANDLE_SCOPE(t);
    target = class_element(target);
    ClassAccess access = class_access(t, from, target);
    if (access == ACCESS_NOT_PUBLIC)
        exception_throw(t, JDK_ILLEGAL_ACCESS_ERROR, "failed to access class %s from class %s (%s)",
                        describe_class(t, target), describe_class(t, from),
                        describe_locations(t, target, from));
    else if (access != ACCESS_OK)
        throw_for_module(t, "", access, from, target);
    return access == ACCESS_OK;
}

bool access_check_supertype(Thread *t, const Class *cls, const Class *supertype)
{
    HANDLE_SCOPE(t);
    bool is_interface = class_is_interface(supertype);
    /* Only reflection's own accessors may inherit the exemption from access control. */
    Object *loader = class_loader(t, cls);
    if ((supertype->traits & CLASS_UNCHECKED) && loader &&
        library_resolving_loader(t, loader) == loader) {
        const char *loader_name = describe_loader(t, loader);
        exception_throw(t, JDK_ILLEGAL_ACCESS_ERROR,
                        "class %s loaded by %s cannot access jdk/internal/reflect superclass %s",
                        describe_class(t, cls), loader_name, describe_class(t, supertype));
        return false;
    }
    ClassAccess access = class_access(t, cls, supertype);
    if (access == ACCESS_NOT_PUBLIC)
        exception_throw(t, JDK_ILLEGAL_ACCESS_ERROR, "class %s cannot access its %s %s (%s)",
                        describe_class(t, cls),
                        is_interface                      ? "superinterface"
                        : supertype->flags & ACC_ABSTRACT ? "abstract superclass"
                                                          : "superclass",
                        describe_class(t, supertype), describe_locations(t, cls, supertype));
    else if (access != ACCESS_OK)
        throw_for_module(
            t, is_interface ? "superinterface check failed: " : "superclass access check failed: ",
            access, cls, supertype);
    return access == ACCESS_OK;
}

static bool lists_member(const Class *host, const Class *cls)
{
    const ClassFile *file = host->file;
    Bytes members = file ? attribute_find(file, file->attributes, "NestMembers") : (Bytes){0};
    for (size_t i = 1; members.data && i <= read_u16(members.data); i++)
        if (strcmp(constant_text(file, read_u16(members.data + 2 * i)), cls->name) == 0)
            return true;
    return false;
}

const Class *access_nest_host(Thread *t, const Class *cls)
{
    cls = class_identity(cls);
    const ClassState *state = class_state(t, cls);
    if (!state || !cls->file)
        return state ? cls : NULL;
    if (!ref_load(t, &state->nest_host)) {
        Bytes named = attribute_find(cls->file, cls->file->attributes, "NestHost");
        const Class *host = NULL;
        if (named.data && !(cls->traits & CLASS_HIDDEN))
            host = resolve_class(t, cls, read_u16(named.data));
        if (exception_is_death(t) || exception_is(t, JDK_VIRTUAL_MACHINE_ERROR))
            return NULL;
        exception_catch(t);
        if (!host || !class_same_package(cls, host) || !lists_member(host, cls))
            host = cls;
        ClassState *host_state = class_state(t, host);
        if (!host_state)
            return NULL;
        ref_publish(t, &class_state_peek(t, cls)->nest_host, &host_state->header);
    }
    state = (ClassState *)ref_load(t, &class_state_peek(t, cls)->nest_host);
    return class_table[state->class_id];
}

static bool member_accessible(Thread *t, const Class *from, const Class *named, const Class *holder,
                              uint16_t flags)
{
    from = class_identity(from);
    if ((flags & ACC_PUBLIC) || from == holder || (from->traits & CLASS_UNCHECKED) ||
        (from->shared_links && holder->shared_links))
        return true;
    if (flags & ACC_PRIVATE) {
        const Class *host = access_nest_host(t, from);
        return host && host == access_nest_host(t, holder);
    }
    if (class_same_package(from, holder))
        return true;
    return (flags & ACC_PROTECTED) && !class_is_interface(from) && class_is_subtype(from, holder) &&
           ((flags & ACC_STATIC) || named == holder || class_is_subtype(named, from) ||
            class_is_subtype(from, named));
}

static const char *visibility(uint16_t flags)
{
    return flags & ACC_PROTECTED ? "protected " : flags & ACC_PRIVATE ? "private " : "";
}

/* If cls names a nest host but has been made its own host, the reason, for an error message.
 * Otherwise NULL. */
static const char *nest_problem(Thread *t, const Class *cls)
{
    Bytes named = attribute_find(cls->file, cls->file->attributes, "NestHost");
    if (!named.data || (cls->traits & CLASS_HIDDEN) || exception_pending(t) ||
        access_nest_host(t, cls) != cls)
        return NULL;
    unsigned index = read_u16(named.data);
    const Class *host = resolve_class_if_known(t, cls, index);
    if (host) {
        const char *own_loader = describe_loader(t, class_loader(t, cls));
        const char *host_loader = describe_loader(t, class_loader(t, host));
        return scratch_printf(
            t, "Type %s (loader: %s) is not a nest member of type %s (loader: %s): %s",
            describe_class(t, cls), own_loader, describe_class(t, host), host_loader,
            class_same_package(cls, host) ? "current type is not listed as a nest member"
                                          : "types are in different packages");
    }
    const Object *error = failure_find(t, cls, index);
    if (!error)
        return NULL;
    const Class *error_class = object_class(error);
    const Object *message = library_throwable_message(t, error);
    const char *text = message ? string_to_utf8(t, message, NULL) : NULL;
    return scratch_printf(t, "Nest host resolution of %s with host %s failed: %s%s%s",
                          describe_class(t, cls), constant_text(cls->file, index),
                          describe_class(t, error_class), text ? ": " : "", text ? text : "");
}

/* The text that the IllegalAccessError for a private member adds about the nests of both
 * classes. */
static const char *nest_note(Thread *t, const Class *from, const Class *holder, uint16_t flags)
{
    if (!(flags & ACC_PRIVATE) || !from->file)
        return "";
    const char *first = nest_problem(t, class_identity(from));
    const char *second = nest_problem(t, holder);
    const char *note = first || second
                           ? scratch_printf(t, ", (%s%s%s)", first ? first : "",
                                            first && second ? ", " : "", second ? second : "")
                           : NULL;
    return note ? note : "";
}

bool access_check_field(Thread *t, const Class *from, const Class *named, const Field *field)
{
    if (member_accessible(t, from, named, field->holder, field->flags))
        return true;
    HANDLE_SCOPE(t);
    exception_throw(t, JDK_ILLEGAL_ACCESS_ERROR, "class %s tried to access %sfield %s.%s (%s)%s",
                    describe_class(t, from), visibility(field->flags),
                    describe_class(t, field->holder), field->name,
                    describe_locations(t, from, field->holder),
                    nest_note(t, from, field->holder, field->flags));
    return false;
}

bool access_check_method(Thread *t, const Class *from, const Class *named, const Method *method)
{
    /* JLS 10.7: an array's clone is public. */
    if ((class_is_array(named) && strcmp(method_name(method), "clone") == 0) ||
        member_accessible(t, from, named, method->holder, method->flags))
        return true;
    HANDLE_SCOPE(t);
    exception_throw(t, JDK_ILLEGAL_ACCESS_ERROR, "class %s tried to access %s%smethod '%s' (%s)%s",
                    describe_class(t, from), method->flags & ACC_ABSTRACT ? "abstract " : "",
                    visibility(method->flags), describe_method(t, method),
                    describe_locations(t, from, method->holder),
                    nest_note(t, from, method->holder, method->flags));
    return false;
}
