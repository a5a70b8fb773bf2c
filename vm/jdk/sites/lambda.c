/* LambdaMetafactory.metafactory. The generated class has the members that the class library would
 * give it. Its code is never verified, so this file checks the types wherever a value is passed
 * on. */
#include <stdio.h>

#include "classes/access.h"
#include "classes/link.h"
#include "classes/resolve.h"
#include "classfile/descriptor.h"
#include "jdk/native.h"
#include "jdk/release.h"
#include "jdk/sites/conversion.h"
#include "jdk/sites/site.h"
#include "runtime/describe.h"

/* Room for a new object and its duplicate, and for a value that takes two slots once converted. */
enum { SPARE_STACK = 4 };

typedef struct {
    const Site *site;
    ClassWriter *writer;
    const char *descriptor; /* Of the interface's method. */
    Signature declared;     /* That descriptor's classes, loaded. */
    Signature expected;     /* The method's types as enforced at run time. */

    /* The implementation. */
    const Method *method;
    const Class *owner;
    Opcode invocation;
    Signature type;
} Lambda;

static bool is_constructor(const Lambda *lambda)
{
    return lambda->invocation == OP_invokespecial;
}

static bool has_receiver(const Lambda *lambda)
{
    return lambda->invocation == OP_invokevirtual || lambda->invocation == OP_invokeinterface;
}

/* Whether a nestmate of the site's class can call the method just as a method handle would. */
static bool is_plainly_callable(Thread *t, const Lambda *lambda, ReferenceKind kind)
{
    const Class *from = class_identity(lambda->site->from);
    const Method *method = lambda->method;
    const Class *holder = method->holder;
    if ((method->traits & (METHOD_CALLER_SENSITIVE | METHOD_POLYMORPHIC)) ||
        ((method->flags & ACC_PROTECTED) && !class_same_package(from, holder)) ||
        (class_is_interface(lambda->owner) && !class_is_interface(holder)))
        return false;
    if (kind == REF_INVOKE_SPECIAL)
        return (method->flags & ACC_PRIVATE) && holder == from && lambda->owner == from;
    if (holder == lambda->owner || access_check_class(t, from, holder))
        return true;
    if (exception_is(t, JDK_ILLEGAL_ACCESS_ERROR))
        exception_catch(t);
    return false;
}

static bool resolve_implementation(Thread *t, Lambda *lambda, Constant handle)
{
    static const PoolUse uses[] = {
        [REF_INVOKE_VIRTUAL] = USE_INVOKEVIRTUAL,     [REF_INVOKE_STATIC] = USE_INVOKESTATIC,
        [REF_INVOKE_SPECIAL] = USE_INVOKESPECIAL,     [REF_NEW_INVOKE_SPECIAL] = USE_INVOKESPECIAL,
        [REF_INVOKE_INTERFACE] = USE_INVOKEINTERFACE,
    };
    const Class *from = lambda->site->from;
    ReferenceKind kind = handle.first;
    MemberRef ref = constant_member(from->file, handle.second);
    const Class *named = kind >= REF_INVOKE_VIRTUAL ? resolve_class(t, from, ref.owner) : NULL;
    if (!named || !named->file || !resolve_check_reference_kind(t, from, handle.second, named))
        return false;
    lambda->owner = named;
    lambda->method = resolve_method(t, from, named, ref.name, ref.descriptor, uses[kind]);
    if (!lambda->method || !site_load_signature(t, from, ref.descriptor, &lambda->type) ||
        !class_link(t, named) || !is_plainly_callable(t, lambda, kind))
        return false;

    if (kind == REF_INVOKE_STATIC) {
        lambda->invocation = OP_invokestatic;
        lambda->owner = lambda->method->holder;
    } else if (kind == REF_NEW_INVOKE_SPECIAL) {
        lambda->invocation = OP_invokespecial;
        lambda->type.result = named;
    } else {
        lambda->invocation = class_is_interface(named) ? OP_invokeinterface : OP_invokevirtual;
    }
    return is_constructor(lambda) == ((lambda->method->traits & METHOD_CONSTRUCTOR) != 0);
}

static bool resolve_arguments(Thread *t, Lambda *lambda)
{
    const Site *site = lambda->site;
    const ClassFile *file = site->from->file;
    unsigned declared = site_argument(site, 0, CONSTANT_METHOD_TYPE);
    unsigned handle = site_argument(site, 1, CONSTANT_METHOD_HANDLE);
    unsigned expected = site_argument(site, 2, CONSTANT_METHOD_TYPE);
    if (site->argument_count != 3 || !declared || !handle || !expected)
        return false;
    lambda->descriptor = constant_text(file, declared);
    return site_load_signature(t, site->from, lambda->descriptor, &lambda->declared) &&
           resolve_implementation(t, lambda, file->constants[handle]) &&
           site_load_signature(t, site->from, constant_text(file, expected), &lambda->expected);
}

/* The implementation's parameters, with its receiver first. */
static const Class *parameter_at(const Lambda *lambda, unsigned position)
{
    if (has_receiver(lambda) && !position)
        return lambda->owner;
    return lambda->type.parameters[position - has_receiver(lambda)];
}

/* Writes a field for each captured value and the constructor, and lists the fields' constants. */
static bool write_state(Thread *t, const Lambda *lambda, const char *constructor, uint16_t *fields)
{
    ClassWriter *w = lambda->writer;
    writer_load(w, 'L', 0);
    writer_invoke(w, OP_invokespecial, false, (MemberRef){w->super_index, "<init>", "()V"});
    unsigned local = 1;
    const char *p = constructor + 1;
    for (unsigned i = 0; *p != ')'; local += kind_slots(*p), p = descriptor_next(p), i++) {
        char name[sizeof "arg$4294967295"];
        snprintf(name, sizeof name, "arg$%u", i + 1);
        const char *type = scratch_printf(t, "%.*s", (int)(descriptor_next(p) - p), p);
        if (!type)
            return false;
        writer_field(w, ACC_PRIVATE | ACC_FINAL, name, type);
        fields[i] = writer_member(w, CONSTANT_FIELDREF, (MemberRef){w->this_index, name, type});
        writer_load(w, 'L', 0);
        writer_load(w, descriptor_kind(p), local);
        writer_pool_op(w, OP_putfield, fields[i]);
    }
    writer_method(w, &(MethodInfo){.name = "<init>",
                                   .descriptor = constructor,
                                   .flags = ACC_PRIVATE,
                                   .max_stack = SPARE_STACK,
                                   .max_locals = (uint16_t)local});
    return true;
}

static bool write_arguments(const Lambda *lambda, const uint16_t *fields)
{
    ClassWriter *w = lambda->writer;
    const Signature *captured = &lambda->site->type;
    if (captured->count + lambda->declared.count != lambda->type.count + has_receiver(lambda) ||
        lambda->expected.count != lambda->declared.count)
        return false;
    for (unsigned i = 0; i < captured->count; i++) {
        const Class *type = captured->parameters[i];
        if (type != parameter_at(lambda, i) &&
            (i || !has_receiver(lambda) || !type->file || !class_is_subtype(type, lambda->owner)))
            return false;
        writer_load(w, 'L', 0);
        writer_pool_op(w, OP_getfield, fields[i]);
    }
    for (unsigned i = 0, local = 1; i < lambda->declared.count; i++) {
        const Class *declared = lambda->declared.parameters[i];
        const Class *expected = lambda->expected.parameters[i];
        bool is_receiver = has_receiver(lambda) && captured->count + i == 0;
        writer_load(w, declared->kind, local);
        local += kind_slots(declared->kind);
        if (!conversion_cast(w, declared, expected) || !class_is_subtype(expected, declared) ||
            (is_receiver && class_is_primitive(expected)) ||
            !conversion_widen(w, expected, parameter_at(lambda, captured->count + i)))
            return false;
    }
    return true;
}

static bool write_forwarder(const Lambda *lambda, const uint16_t *fields)
{
    ClassWriter *w = lambda->writer;
    const Method *method = lambda->method;
    uint16_t owner = writer_class(w, lambda->owner->name);
    if (is_constructor(lambda)) {
        writer_pool_op(w, OP_new, owner);
        writer_op(w, OP_dup);
    }
    if (!write_arguments(lambda, fields))
        return false;
    writer_invoke(w, lambda->invocation, class_is_interface(lambda->owner),
                  (MemberRef){owner, method_name(method), method_descriptor(method)});
    if (!conversion_return(w, lambda->type.result, lambda->expected.result,
                           lambda->declared.result))
        return false;
    writer_method(w, &(MethodInfo){
                         .name = lambda->site->name,
                         .descriptor = lambda->descriptor,
                         .flags = ACC_PUBLIC,
                         .max_stack = method_info(method).arg_slots + SPARE_STACK,
                         .max_locals = (uint16_t)(1 + descriptor_arg_slots(lambda->descriptor)),
                     });
    return true;
}

/* A lambda that captures nothing has one instance, which the site passes to the linker. */
static void write_linker(ClassWriter *w, const char *constructor, const char *descriptor)
{
    unsigned slots = descriptor_arg_slots(constructor);
    if (slots) {
        writer_pool_op(w, OP_new, w->this_index);
        writer_op(w, OP_dup);
        writer_load_parameters(w, constructor, 0);
        writer_invoke(w, OP_invokespecial, false,
                      (MemberRef){w->this_index, "<init>", constructor});
    } else {
        writer_load(w, 'L', 0);
        writer_pool_op(w, OP_checkcast, w->this_index);
    }
    writer_method(w, &(MethodInfo){.name = SITE_LINKER,
                                   .descriptor = descriptor,
                                   .flags = ACC_PRIVATE | ACC_STATIC,
                                   .max_stack = (uint16_t)(slots + SPARE_STACK),
                                   .max_locals = (uint16_t)(slots + 1)});
}

static bool write_class(Thread *t, const Lambda *lambda)
{
    const Site *site = lambda->site;
    ClassWriter *w = lambda->writer;
    int open = (int)(descriptor_return(site->descriptor) - site->descriptor) - 1;
    char number[sizeof "$4294967295"];
    snprintf(number, sizeof number, "$%u", site->number);
    const char *name =
        scratch_printf(t, "%s$$Lambda%s", site->from->name, release_is(IN_17) ? number : "");
    const char *constructor = scratch_printf(t, "%.*s)V", open, site->descriptor);
    const char *linker =
        scratch_printf(t, "%.*sL" JDK_OBJECT ";)L" JDK_OBJECT ";", open, site->descriptor);
    if (!name || !constructor || !linker)
        return false;
    w->this_index = writer_class(w, name);
    writer_utf8(
        w, number); /* Equal sites must differ, since an isolate can share a class only once. */
    w->super_index = writer_class(w, JDK_OBJECT);
    w->interface_index = writer_class(w, site->type.result->name);
    uint16_t fields[SITE_MAX_SLOTS] = {0};
    if (!write_state(t, lambda, constructor, fields) || !write_forwarder(lambda, fields))
        return false;
    write_linker(w, constructor, linker);
    return true;
}

Object *site_link_lambda(Thread *t, const Site *site, ClassWriter *w)
{
    const Class *from = site->from;
    const Class *interface = site->type.result;
    Lambda lambda = {.site = site, .writer = w};
    if ((from->traits & CLASS_HIDDEN) || strchr(site->name, '<') ||
        !class_is_interface(interface) || class_is_subtype(interface, known.serializable) ||
        !resolve_arguments(t, &lambda) || !write_class(t, &lambda))
        return NULL;
    Definition definition = {.nest_host = access_nest_host(t, from), .is_strong = true};
    definition.source = describe_class(t, from);
    const Object *mirror = exception_pending(t) ? NULL : class_mirror(t, from);
    if (!mirror)
        return NULL;
    definition.domain = handle_new(t, object_get_ref(t, mirror, jdk.mirror_domain));
    definition.loader = handle_new(t, class_loader(t, from));
    return site_link(t, w, definition, site->type.count == 0);
}
