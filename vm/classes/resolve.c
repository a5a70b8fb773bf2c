#include "classes/resolve.h"

#include <string.h>

#include "classes/access.h"
#include "classes/constraints.h"
#include "classes/dispatch.h"
#include "classes/failure.h"
#include "classes/loader.h"
#include "classfile/manners.h"
#include "runtime/class_state.h"
#include "runtime/describe.h"
#include "runtime/exception.h"
#include "runtime/frames.h"
#include "runtime/library.h"
#include "runtime/timing/phases.h"
#include "runtime/variants.h"

/* Before Java 9, any method of a class could set its final fields. */
enum { STRICT_FINALS_MAJOR = 53 };

#define INCOMPATIBLE(t, ...) exception_throw(t, JDK_INCOMPATIBLE_CLASS_CHANGE_ERROR, __VA_ARGS__)

/* Valid until the next collection. */
static const Link *link_slot(const Thread *t, const Class *cls, unsigned index, PoolUse use)
{
    const Link *links = cls->shared_links
                            ? variant_links(t->isolate, cls)
                            : &FIELD(class_state_peek(t, cls), const Link, cls->links_offset);
    return &links[slots_link(cls, index, use)];
}

static void store_link(const Thread *t, const Class *cls, unsigned index, PoolUse use, Link link)
{
    __atomic_store_n(&WRITABLE(link_slot(t, cls, index, use))->bits, link.bits, __ATOMIC_RELEASE);
}

const Class *resolve_class_if_known(const Thread *t, const Class *from, unsigned index)
{
    return __atomic_load_n(&link_slot(t, from, index, USE_CLASS)->cls, __ATOMIC_ACQUIRE);
}

/* java.base's links are shared by all isolates. So they must not lead to a class that can be
 * unloaded, and a deep array class that they name is retained for the life of the process. */
static void keep_for_all(Thread *t, const Class *cls)
{
    if (class_element(cls)->owner_id)
        exception_throw(t, JDK_NO_CLASS_DEF_FOUND_ERROR, "%s", cls->name);
    for (; !exception_pending(t) && cls->owner_id; cls = cls->component)
        class_retain(cls);
}

const Class *resolve_class(Thread *t, const Class *from, unsigned index)
{
    const Class *cls = resolve_class_if_known(t, from, index);
    if (cls || failure_repeat(t, from, index))
        return cls;
    Phase phase;
    phases_resolve_begin(t, &phase, from);
    cls = index == from->file->this_index
              ? class_identity(from)
              : loader_load_for(t, from, constant_text(from->file, index));
    if (cls && cls->owner_id && from->shared_links && !isolate_has_diverged(t->isolate))
        keep_for_all(t, cls);
    if (!exception_pending(t) && access_check_class(t, from, cls) &&
        !failure_repeat(t, from, index)) {
        store_link(t, from, index, USE_CLASS, (Link){.cls = cls});
    } else if (resolve_class_if_known(t, from, index) && exception_is(t, JDK_LINKAGE_ERROR)) {
        exception_catch(t); /* The first attempt to finish decides for all. */
        cls = resolve_class_if_known(t, from, index);
    } else {
        failure_remember(t, from, index);
        cls = NULL;
    }
    phases_resolve_end(t, &phase);
    return cls;
}

const Field *resolve_lookup_field(const Class *cls, const char *name, const char *descriptor)
{
    for (; cls; cls = cls->super) {
        const Field *field = class_declared_field(cls, name, descriptor);
        /* all_interfaces starts with the class's own interfaces, depth first, and ends with those
         * that only its superclass has. */
        for (uint32_t i = 0; !field && i < cls->all_interface_count; i++) {
            const Class *interface = class_table[cls->all_interfaces[i].id];
            bool is_own = false;
            for (uint32_t k = 0; k < cls->interface_count && !is_own; k++)
                is_own = class_is_subtype(cls->interfaces[k], interface);
            if (!is_own)
                break;
            field = class_declared_field(interface, name, descriptor);
        }
        if (field)
            return field;
    }
    return NULL;
}

static void throw_missing_field(Thread *t, const Class *named, const char *name,
                                const char *descriptor)
{
    HANDLE_SCOPE(t);
    if (java_manners[DESCRIBES_MISSING_FIELD])
        exception_throw(t, JDK_NO_SUCH_FIELD_ERROR, "Class %s does not have member field '%s %s'",
                        describe_class(t, named), describe_type(t, descriptor), name);
    else
        exception_throw(t, JDK_NO_SUCH_FIELD_ERROR, "%s", name);
}

const Field *resolve_field(Thread *t, const Class *from, const Class *named, const char *name,
                           const char *descriptor)
{
    const Field *field = resolve_lookup_field(named, name, descriptor);
    if (!field)
        throw_missing_field(t, named, name, descriptor);
    if (!field || !from)
        return field;
    if (!access_check_field(t, from, named, field))
        return NULL;

    HANDLE_SCOPE(t);
    const Class *holder = field->holder;
    const char *type = constraints_impose(t, from, holder, descriptor);
    if (type) {
        const char *own_loader = describe_loader(t, class_loader(t, from));
        const char *other_loader = describe_loader(t, class_loader(t, holder));
        exception_throw(
            t, JDK_LINKAGE_ERROR,
            "loader constraint violation: when resolving field \"%s\" of type %s, the "
            "class loader %s of the current class, %s, and the class loader %s for the "
            "field's defining %s, %s, have different Class objects for type %s (%s; %s)",
            name, describe_name(t, type), own_loader, describe_class(t, from), other_loader,
            describe_class_kind(holder), describe_class(t, holder), describe_name(t, type),
            describe_location_and_parent(t, from), describe_location_and_parent(t, holder));
    }
    return exception_pending(t) ? NULL : field;
}

static bool check_method_constraints(Thread *t, const Class *from, const Class *named,
                                     const Method *method)
{
    const Class *holder = method->holder;
    const char *type = constraints_impose(t, from, holder, method_descriptor(method));
    if (type) {
        const char *own_loader = describe_loader(t, class_loader(t, from));
        const char *other_loader = describe_loader(t, class_loader(t, holder));
        exception_throw(
            t, JDK_LINKAGE_ERROR,
            "loader constraint violation: when resolving %smethod '%s' the class loader "
            "%s of the current class, %s, and the class loader %s for the method's "
            "defining class, %s, have different Class objects for the type %s used in "
            "the signature (%s; %s)",
            class_is_interface(named) ? "interface " : "",
            describe_signature(t, named, method_name(method), method_descriptor(method)),
            own_loader, from->name, other_loader, holder->name, type,
            describe_location_and_parent(t, from), describe_location_and_parent(t, holder));
    }
    return !exception_pending(t);
}

static const Method *select_special(Thread *t, const Class *from, const Class *named,
                                    const Method *method)
{
    if (method->traits & METHOD_CONSTRUCTOR) {
        if (method->holder == named)
            return method;
        exception_throw(
            t, JDK_NO_SUCH_METHOD_ERROR, "%s: method '%s' not found", describe_class(t, named),
            describe_signature(t, NULL, method_name(method), method_descriptor(method)));
        return NULL;
    }
    if (from && from != named && class_is_interface(named) && !(from->traits & CLASS_UNCHECKED)) {
        bool is_direct = false;
        for (uint32_t i = 0; i < from->interface_count; i++)
            is_direct |= from->interfaces[i] == named;
        if (!is_direct) {
            INCOMPATIBLE(
                t, "Interface method reference: '%s', is in an indirect superinterface of %s",
                describe_signature(t, named, method_name(method), method_descriptor(method)),
                describe_class(t, from));
            return NULL;
        }
    }
    bool names_superclass =
        from && from != named && !class_is_interface(named) && class_is_subtype(from, named);
    return dispatch_select_special(t, names_superclass ? from->super : named, named, method);
}

static const Method *lookup_method(const Class *named, const char *name, const char *descriptor)
{
    if (library_polymorphic_kind(named->name, name) == POLYMORPHIC_NONE)
        return dispatch_lookup(named, name, descriptor);
    for (uint32_t i = 0; i < named->method_count; i++)
        if (strcmp(method_name(&named->methods[i]), name) == 0)
            return &named->methods[i];
    return NULL;
}

const Method *resolve_method(Thread *t, const Class *from, const Class *named, const char *name,
                             const char *descriptor, PoolUse use)
{
    HANDLE_SCOPE(t);
    if (use == (class_is_interface(named) ? USE_INVOKEVIRTUAL : USE_INVOKEINTERFACE)) {
        INCOMPATIBLE(t,
                     class_is_interface(named) ? "Found interface %s, but class was expected"
                                               : "Found class %s, but interface was expected",
                     describe_class(t, named));
        return NULL;
    }
    const Method *method = lookup_method(named, name, descriptor);
    if (!method) {
        exception_throw(t, JDK_NO_SUCH_METHOD_ERROR, "'%s'",
                        describe_signature(t, named, name, descriptor));
        return NULL;
    }
    if (from && (!access_check_method(t, from, named, method) ||
                 !check_method_constraints(t, from, named, method)))
        return NULL;
    if ((use == USE_INVOKESTATIC) == !(method->flags & ACC_STATIC)) {
        INCOMPATIBLE(
            t, "%s method '%s'",
            use == USE_INVOKESTATIC      ? "Expected static"
            : use == USE_INVOKEINTERFACE ? "Expected instance not static"
                                         : "Expecting non-static",
            describe_signature(
                t, use == USE_INVOKESTATIC || use == USE_INVOKESPECIAL ? method->holder : named,
                name, descriptor));
        return NULL;
    }
    return use == USE_INVOKESPECIAL
               ? select_special(t, from ? class_identity(from) : NULL, named, method)
               : method;
}

bool resolve_check_reference_kind(Thread *t, const Class *from, unsigned index, const Class *named)
{
    if (class_is_interface(named) == (from->file->tags[index] == CONSTANT_INTERFACE_METHODREF))
        return true;
    HANDLE_SCOPE(t);
    MemberRef ref = constant_member(from->file, index);
    INCOMPATIBLE(t, "Method '%s' must be %sMethodref constant",
                 describe_signature(t, named, ref.name, ref.descriptor),
                 class_is_interface(named) ? "Interface" : "");
    return false;
}

static bool check_final_store(Thread *t, const Class *from, const Field *field, PoolUse use)
{
    bool is_static = use >= USE_GETSTATIC;
    FrameIterator top = frames_of(t);
    if (class_identity(from) != field->holder)
        exception_throw(
            t, JDK_ILLEGAL_ACCESS_ERROR,
            "Update to %sstatic final field %s.%s attempted from a different class (%s) "
            "than the field's declaring class",
            is_static ? "" : "non-", describe_class(t, field->holder), field->name,
            describe_class(t, from));
    else if ((use == USE_PUTFIELD || use == USE_PUTSTATIC) &&
             from->file->major >= STRICT_FINALS_MAJOR && frames_next(&top))
        exception_throw(
            t, JDK_ILLEGAL_ACCESS_ERROR,
            "Update to %sstatic final field %s.%s attempted from a different method (%s) "
            "than the initializer method %s ",
            is_static ? "" : "non-", describe_class(t, from), field->name, method_name(top.method),
            is_static ? "<clinit>" : "<init>");
    return !exception_pending(t);
}

static Link link_field(Thread *t, const Class *from, const Class *named, MemberRef ref, PoolUse use)
{
    const Field *field = resolve_field(t, from, named, ref.name, ref.descriptor);
    if (!field)
        return (Link){0};
    bool is_static = use >= USE_GETSTATIC;
    if (is_static == !(field->flags & ACC_STATIC)) {
        INCOMPATIBLE(t, "Expected %sstatic field %s.%s", is_static ? "" : "non-",
                     describe_class(t, named), field->name);
        return (Link){0};
    }
    bool is_store = use != USE_GETFIELD && use != USE_GETSTATIC;
    if (is_store && (field->flags & ACC_FINAL) && !check_final_store(t, from, field, use))
        return (Link){0};
    uint64_t bits = field->offset | (is_store && (field->flags & ACC_VOLATILE) ? LINK_VOLATILE : 0);
    return (Link){is_static ? bits | (uint64_t)field->holder->id << 32 : bits};
}

static Link link_method(Thread *t, const Class *from, const Class *named, unsigned index,
                        PoolUse use)
{
    if ((use == USE_INVOKESTATIC || use == USE_INVOKESPECIAL) &&
        !resolve_check_reference_kind(t, from, index, named))
        return (Link){0};
    MemberRef ref = constant_member(from->file, index);
    const Method *method = resolve_method(t, from, named, ref.name, ref.descriptor, use);
    if (!method || use == USE_INVOKESTATIC || use == USE_INVOKESPECIAL)
        return (Link){.method = method};
    if (use == USE_INVOKEINTERFACE || class_is_interface(method->holder)) {
        InterfaceLink link = {.tag = LINK_INTERFACE,
                              .named_id =
                                  use == USE_INVOKEINTERFACE ? named->id : method->holder_id,
                              .holder_id = method->holder_id,
                              .index = method_index(method)};
        return (Link){link.bits};
    }
    if (method->dispatch_index == NOT_DISPATCHED ||
        ((method->flags | method->holder->flags) & ACC_FINAL))
        return (Link){.method = method};
    return (Link){(uint64_t)method->dispatch_index << LINK_TAG_BITS | LINK_VTABLE};
}

Link resolve_link(Thread *t, const Class *from, unsigned index, PoolUse use)
{
    const ClassFile *file = from->file;
    if (file->tags[index] == CONSTANT_CLASS)
        return (Link){.cls = resolve_class(t, from, index)};
    MemberRef ref = constant_member(file, index);
    bool had_diverged = isolate_has_diverged(t->isolate);
    const Class *named = resolve_class(t, from, ref.owner);
    if (!named)
        return (Link){0};

    HANDLE_SCOPE(t);
    Phase phase;
    phases_resolve_begin(t, &phase, from);
    Link link = file->tags[index] == CONSTANT_FIELDREF ? link_field(t, from, named, ref, use)
                                                       : link_method(t, from, named, index, use);
    /* If the isolate has diverged meanwhile, its own links may lack the class. */
    if (link.bits && had_diverged == isolate_has_diverged(t->isolate))
        store_link(t, from, index, use, link);
    phases_resolve_end(t, &phase);
    return link;
}
