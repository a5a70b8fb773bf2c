#include "classes/dispatch.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "classfile/manners.h"
#include "classfile/opcode.h"
#include "runtime/describe.h"
#include "runtime/exception.h"
#include "runtime/frames.h"

/* What namesakes have in common. */
typedef struct {
    uint32_t key;
    const char *name;
    const char *descriptor;
} MethodSignature;

static MethodSignature signature_of(const Method *method)
{
    return (MethodSignature){method->key, method_name(method), method_descriptor(method)};
}

static const Method *namesake(const Class *cls, const MethodSignature *wanted)
{
    return class_method_with_key(cls, wanted->key, wanted->name, wanted->descriptor);
}

static bool is_overridable(const Method *method)
{
    return method && !(method->flags & (ACC_STATIC | ACC_PRIVATE));
}

/* The first overridable method with this signature, from cls upwards. */
static const Method *find_in_classes(const Class *cls, const MethodSignature *wanted)
{
    for (; cls; cls = cls->super) {
        const Method *found = namesake(cls, wanted);
        if (is_overridable(found))
            return found;
    }
    return NULL;
}

const Method *dispatch_next_inherited(const Method *method)
{
    MethodSignature wanted = signature_of(method);
    return find_in_classes(method->holder->super, &wanted);
}

bool dispatch_overrides(const Method *method, const Method *inherited)
{
    return (inherited->flags & (ACC_PUBLIC | ACC_PROTECTED)) ||
           class_same_package(method->holder, inherited->holder);
}

static const Method *interface_candidate(const Class *cls, uint32_t index,
                                         const MethodSignature *wanted)
{
    const Method *found = namesake(class_table[cls->all_interfaces[index].id], wanted);
    return is_overridable(found) ? found : NULL;
}

/* The method in the interface all_interfaces[index], if it is maximally specific (JVMS
 * 5.4.3.3). Otherwise NULL. */
static const Method *most_specific_at(const Class *cls, uint32_t index,
                                      const MethodSignature *wanted)
{
    const Method *candidate = interface_candidate(cls, index, wanted);
    for (uint32_t i = 0; candidate && i < cls->all_interface_count; i++)
        if (dispatch_find_interface(class_table[cls->all_interfaces[i].id], candidate->holder_id) &&
            interface_candidate(cls, i, wanted))
            return NULL;
    return candidate;
}

typedef struct {
    const Method *concrete; /* The first concrete and the first abstract method found. */
    const Method *abstract;
    bool has_conflict;
} Defaults;

static Defaults find_defaults(const Class *cls, const MethodSignature *wanted)
{
    Defaults found = {0};
    for (uint32_t i = 0; i < cls->all_interface_count; i++) {
        const Method *each = most_specific_at(cls, i, wanted);
        if (each && (each->flags & ACC_ABSTRACT))
            found.abstract = found.abstract ? found.abstract : each;
        else if (each && found.concrete)
            found.has_conflict = true;
        else if (each)
            found.concrete = each;
    }
    return found;
}

const Method *dispatch_lookup(const Class *cls, const char *name, const char *descriptor)
{
    assert(cls);
    MethodSignature wanted = {method_key(name, descriptor), name, descriptor};
    for (const Class *each = cls; each; each = each->super) {
        const Method *found = namesake(each, &wanted);
        /* An interface inherits only the public instance methods of the root class. */
        if (found && (each == cls || !class_is_interface(cls) ||
                      (found->flags & (ACC_PUBLIC | ACC_STATIC)) == ACC_PUBLIC))
            return found;
    }
    Defaults found = find_defaults(cls, &wanted);
    return found.concrete ? found.concrete : found.abstract;
}

/* A method takes over every vtable slot that is held by a method that it overrides directly, which
 * makes overriding transitive. Each such slot is the dispatch_index of an inherited method with the
 * same name and descriptor, so only those slots are looked at. */
static void enter_in_vtable(const Method **vtable, const Method *method)
{
    if (method->dispatch_index != NOT_DISPATCHED)
        vtable[method->dispatch_index] = method;
    const Method *taken = NULL; /* The last method whose slots were taken over. */
    for (const Method *old = method; (old = dispatch_next_inherited(old));) {
        if (!dispatch_is_transitive(method->holder)) {
            if (old->dispatch_index != NOT_DISPATCHED &&
                dispatch_overrides(method, vtable[old->dispatch_index]))
                vtable[old->dispatch_index] = method;
            continue;
        }
        if (!dispatch_overrides(method, old) ||
            (taken && dispatch_is_transitive(taken->holder) && dispatch_overrides(taken, old)))
            continue;
        taken = old;
        for (const Method *older = old; older; older = dispatch_next_inherited(older))
            if (older->dispatch_index != NOT_DISPATCHED &&
                old->holder->vtable[older->dispatch_index] == old)
                vtable[older->dispatch_index] = method;
    }
}

/* The itable entry for a method of the interface all_interfaces[index]. itable must already have
 * the entries of the earlier interfaces. NULL if the call must fail, or dispatch_select must
 * decide. */
static const Method *itable_entry(const Class *cls, const Method *const *itable, uint32_t index,
                                  const Method *method)
{
    if (!is_overridable(method))
        return method;
    MethodSignature wanted = signature_of(method);
    const Method *found = find_in_classes(cls, &wanted);
    if (found)
        return (found->flags & (ACC_PUBLIC | ACC_ABSTRACT)) == ACC_PUBLIC ? found : NULL;
    /* find_defaults is costly where many interfaces declare the method, so reuse the entry of an
     * earlier interface that declares it. */
    for (uint32_t i = 0; i < index; i++) {
        const Method *earlier = interface_candidate(cls, i, &wanted);
        if (earlier)
            return itable[cls->all_interfaces[i].itable_start + earlier->dispatch_index];
    }
    Defaults defaults = find_defaults(cls, &wanted);
    return defaults.has_conflict ? NULL : defaults.concrete;
}

static bool has_itable(const Class *cls)
{
    return !(cls->flags & ACC_ABSTRACT);
}

size_t dispatch_table_bytes(const Class *cls)
{
    return ((size_t)cls->vtable_length + (has_itable(cls) ? cls->itable_length : 0)) *
           sizeof(Method *);
}

static bool build_tables(const Class *cls)
{
    const Method *const *tables = space_alloc(cls->space, dispatch_table_bytes(cls));
    if (!tables)
        return false;
    const Method **vtable = WRITABLE(tables);
    if (cls->super)
        memcpy(vtable, cls->super->vtable, cls->super->vtable_length * sizeof *vtable);
    for (const Method *method = cls->methods; method < cls->methods + cls->method_count; method++)
        if (!class_is_interface(cls) && is_overridable(method) &&
            !(method->traits & METHOD_CONSTRUCTOR))
            enter_in_vtable(vtable, method);

    const Method **entry = vtable + cls->vtable_length;
    for (uint32_t i = 0; has_itable(cls) && i < cls->all_interface_count; i++) {
        const Class *interface = class_table[cls->all_interfaces[i].id];
        for (uint32_t m = 0; m < interface->method_count; m++)
            *entry++ = itable_entry(cls, vtable + cls->vtable_length, i, &interface->methods[m]);
    }
    WRITABLE(cls)->itable = tables + cls->vtable_length;
    WRITABLE(cls)->vtable = tables;
    return true;
}

/* Threads that race here each build the same tables, so it does not matter whose are published. */
bool dispatch_prepare(const Class *cls)
{
    return cls->vtable || build_tables(cls);
}

void dispatch_throw_abstract(Thread *t, const Class *receiver, const Method *resolved,
                             const Method *selected)
{
    HANDLE_SCOPE(t);
    const char *more = "";
    if (selected && selected != resolved)
        more =
            scratch_printf(t, " Selected method is 'abstract %s'.", describe_method(t, selected));
    exception_throw(t, JDK_ABSTRACT_METHOD_ERROR,
                    "Receiver class %s does not define or inherit an implementation of the "
                    "resolved method '%s%s' of %s %s.%s",
                    describe_class(t, receiver), resolved->flags & ACC_ABSTRACT ? "abstract " : "",
                    describe_signature(t, NULL, method_name(resolved), method_descriptor(resolved)),
                    describe_class_kind(resolved->holder), describe_class(t, resolved->holder),
                    more ? more : "");
}

/* A walk that lists conflicting default methods for an error message. It goes over the supertypes
 * of the class `root`, and visits each interface once. */
typedef struct {
    Thread *thread;
    const Class *root;
    const MethodSignature *wanted;
    bool *was_met; /* Indexed like root->all_interfaces. */
    char *text;
    size_t length;
} Rivals;

enum { MAX_RIVALS_BYTES = 64 * 1024 };

static bool meet(const Rivals *rivals, const Class *interface)
{
    const Class *root = rivals->root;
    bool *was_met =
        &rivals->was_met[dispatch_find_interface(root, interface->id) - root->all_interfaces];
    bool is_new = !*was_met;
    *was_met = true;
    return is_new;
}

/* Appends to the text each method with the wanted signature in the interfaces of cls, starting with
 * the superclass's interfaces. */
static bool list_rivals(Rivals *rivals, const Class *cls)
{
    if (!exception_check_c_stack(rivals->thread))
        return false;
    if (class_is_interface(cls) && is_overridable(namesake(cls, rivals->wanted)) &&
        rivals->length < MAX_RIVALS_BYTES)
        rivals->length +=
            (size_t)snprintf(rivals->text + rivals->length, MAX_RIVALS_BYTES - rivals->length,
                             " %s.%s", cls->name, rivals->wanted->name);
    if (cls->super && !list_rivals(rivals, cls->super))
        return false;
    for (uint32_t i = 0; i < cls->interface_count; i++)
        if (meet(rivals, cls->interfaces[i]) && !list_rivals(rivals, cls->interfaces[i]))
            return false;
    return true;
}

static void throw_conflict(Thread *t, const Class *cls, const MethodSignature *wanted)
{
    Rivals rivals = {t,
                     cls,
                     wanted,
                     scratch_alloc(t, cls->all_interface_count),
                     scratch_alloc(t, MAX_RIVALS_BYTES),
                     0};
    if (!rivals.was_met || !rivals.text)
        return;
    memset(rivals.was_met, false, cls->all_interface_count);
    if (list_rivals(&rivals, cls))
        exception_throw(t, JDK_INCOMPATIBLE_CLASS_CHANGE_ERROR, "Conflicting default methods:%s",
                        rivals.text);
}

static bool inherits_defaults(const Class *cls)
{
    bool found = cls->traits & CLASS_HAS_DEFAULTS;
    for (uint32_t i = 0; i < cls->all_interface_count; i++)
        found |= (class_table[cls->all_interfaces[i].id]->traits & CLASS_HAS_DEFAULTS) != 0;
    return found;
}

/* For invokevirtual and invokespecial, when cls inherits no single default method. Throws nothing
 * if default methods play no part in the failure. */
static void throw_no_default(Thread *t, const Class *cls, const MethodSignature *wanted)
{
    HANDLE_SCOPE(t);
    if (find_defaults(cls, wanted).has_conflict) {
        throw_conflict(t, cls, wanted);
    } else if (inherits_defaults(cls)) {
        exception_throw(t, JDK_ABSTRACT_METHOD_ERROR, "Method %s.%s%s is abstract", cls->name,
                        wanted->name, wanted->descriptor);
    }
}

static bool is_at_invokevirtual(const Thread *t)
{
    FrameIterator top = frames_of(t);
    return frames_next(&top) && frames_bci(&top) >= 0 &&
           method_bytecode(top.method)[frames_bci(&top)] == OP_invokevirtual;
}

static const Method *select_for_interface(Thread *t, const Class *receiver, const Method *resolved)
{
    const InterfaceEntry *entry = dispatch_find_interface(receiver, resolved->holder_id);
    if (!entry) {
        dispatch_throw_not_implemented(t, receiver, resolved->holder);
        return NULL;
    }
    const Method *selected = receiver->itable[entry->itable_start + resolved->dispatch_index];
    if (selected)
        return selected;
    MethodSignature wanted = signature_of(resolved);
    selected = find_in_classes(receiver, &wanted);
    /* Otherwise a conflict departs from the JVMS: AbstractMethodError. */
    if (!selected && (java_manners[INVOKEINTERFACE_SEES_CONFLICTS] || is_at_invokevirtual(t)))
        throw_no_default(t, receiver, &wanted);
    if (!selected || (selected->flags & ACC_PUBLIC) || is_at_invokevirtual(t))
        return selected;
    HANDLE_SCOPE(t);
    exception_throw(
        t, JDK_ILLEGAL_ACCESS_ERROR, "'%s'",
        describe_signature(t, receiver, method_name(selected), method_descriptor(selected)));
    return NULL;
}

void dispatch_throw_not_implemented(Thread *t, const Class *receiver, const Class *interface)
{
    HANDLE_SCOPE(t);
    exception_throw(t, JDK_INCOMPATIBLE_CLASS_CHANGE_ERROR,
                    "Class %s does not implement the requested interface %s",
                    describe_class(t, receiver), describe_class(t, interface));
}

const Method *dispatch_select(Thread *t, const Class *receiver, const Method *resolved)
{
    const Method *selected = resolved;
    if (class_is_interface(resolved->holder))
        selected = select_for_interface(t, receiver, resolved);
    else if (resolved->dispatch_index != NOT_DISPATCHED)
        selected = receiver->vtable[resolved->dispatch_index];
    if (selected && !(selected->flags & ACC_ABSTRACT))
        return selected;
    dispatch_throw_abstract(t, receiver, resolved, selected);
    return NULL;
}

const Method *dispatch_select_special(Thread *t, const Class *start, const Class *named,
                                      const Method *resolved)
{
    assert(start);
    const Method *selected = resolved;
    if (start != resolved->holder) {
        MethodSignature wanted = signature_of(resolved);
        selected = NULL;
        for (const Class *cls = start; cls && !selected; cls = cls->super) {
            selected = namesake(cls, &wanted);
            if (selected &&
                ((selected->flags & ACC_STATIC) ||
                 (cls != start && class_is_interface(start) && !(selected->flags & ACC_PUBLIC))))
                selected = NULL;
        }
        Defaults defaults = selected ? (Defaults){0} : find_defaults(start, &wanted);
        if (defaults.concrete && !defaults.has_conflict)
            return defaults.concrete;
        if (!selected)
            throw_no_default(t, start, &wanted);
    }
    if (selected && !(selected->flags & ACC_ABSTRACT))
        return selected;
    HANDLE_SCOPE(t);
    exception_throw(
        t, JDK_ABSTRACT_METHOD_ERROR, "'%s'",
        describe_signature(t, class_is_interface(resolved->holder) ? resolved->holder : named,
                           method_name(resolved), method_descriptor(resolved)));
    return NULL;
}
