#include "classes/link.h"

#include "classes/constraints.h"
#include "classes/dispatch.h"
#include "classes/metaspace.h"
#include "classes/state.h"
#include "classes/verification.h"
#include "os/lock.h"
#include "runtime/describe.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/threads/blocking.h"
#include "runtime/timing/phases.h"

static bool needs_verification(const Thread *t, const Class *cls)
{
    VerifyMode mode = t->isolate->options->verify;
    bool is_trusted = (cls->traits & (CLASS_TRUSTED | CLASS_ALTERED)) == CLASS_TRUSTED;
    return !(cls->traits & CLASS_UNCHECKED) &&
           (mode == VERIFY_ALL || (mode == VERIFY_REMOTE && !is_trusted));
}

/* JVMS 5.4.2: the loaders of a selected method and of the method that it overrides or implements
 * must agree on the classes in the descriptor. */
static bool check_override(Thread *t, const Class *cls, const Method *selected, const Method *old)
{
    if (!selected || selected->holder->loader_key == old->holder->loader_key)
        return true;
    HANDLE_SCOPE(t);
    const char *type = constraints_impose(t, selected->holder, old->holder, method_descriptor(old));
    if (!type)
        return !exception_pending(t);
    const char *new_loader = describe_loader(t, class_loader(t, selected->holder));
    const char *old_loader = describe_loader(t, class_loader(t, old->holder));
    const char *new_home = describe_location_and_parent(t, selected->holder);
    const char *old_home = describe_location_and_parent(t, old->holder);
    if (class_is_interface(old->holder) && !dispatch_find_interface(cls->super, old->holder_id))
        exception_throw(
            t, JDK_LINKAGE_ERROR,
            "loader constraint violation in interface itable initialization for class "
            "%s: when selecting method '%s' the class loader %s for super interface %s, "
            "and the class loader %s of the selected method's %s, %s have different "
            "Class objects for the type %s used in the signature (%s; %s)",
            describe_class(t, cls), describe_method(t, old), old_loader,
            describe_class(t, old->holder), new_loader, describe_class_kind(selected->holder),
            describe_class(t, selected->holder), describe_name(t, type), old_home, new_home);
    else
        exception_throw(
            t, JDK_LINKAGE_ERROR,
            "loader constraint violation for class %s: when selecting overriding method "
            "'%s' the class loader %s of the selected method's type %s, and the class "
            "loader %s for its super type %s have different Class objects for the type "
            "%s used in the signature (%s; %s)",
            describe_class(t, cls), describe_method(t, selected), new_loader,
            describe_class(t, selected->holder), old_loader, describe_class(t, old->holder),
            describe_name(t, type), new_home, old_home);
    return false;
}

static bool check_overrides(Thread *t, const Class *cls)
{
    if (!cls->super || cls->loader_key < LOADER_FIRST_CUSTOM || class_is_interface(cls))
        return true;
    for (uint32_t i = 0; i < cls->super->vtable_length; i++)
        if (!check_override(t, cls, cls->vtable[i], cls->super->vtable[i]))
            return false;
    const Method *const *entry = cls->itable;
    for (uint32_t i = 0; !(cls->flags & ACC_ABSTRACT) && i < cls->all_interface_count; i++) {
        const Class *interface = class_table[cls->all_interfaces[i].id];
        for (uint32_t m = 0; m < interface->method_count; m++)
            if (!check_override(t, cls, *entry++, &interface->methods[m]))
                return false;
    }
    return true;
}

static bool prepare(Thread *t, const Class *cls)
{
    return (cls->vtable || metaspace_take_for(t, cls, dispatch_table_bytes(cls))) &&
           (dispatch_prepare(cls) || metaspace_throw(t)) && check_overrides(t, cls);
}

/* Threads may link a class side by side, since doing it twice changes nothing. */
bool class_link(Thread *t, const Class *cls)
{
    const ClassState *state = class_state(t, cls);
    if (!state || state->status >= STATUS_LINKED)
        return state != NULL;
    if (!exception_check_c_stack(t) || (cls->super && !class_link(t, cls->super)))
        return false;
    for (uint32_t i = 0; i < cls->interface_count; i++)
        if (!class_link(t, cls->interfaces[i]))
            return false;
    if (!thread_poll(t))
        return false;

    Phase phase;
    bool ok = true;
    if (needs_verification(t, cls)) {
        phases_begin(t, &phase, cls);
        ok = verification_run(t, cls);
        phases_verify_end(t, &phase);
    }
    if (ok) {
        phases_begin(t, &phase, cls);
        ok = prepare(t, cls);
        phases_prepare_end(t, &phase);
    }
    if (!ok) {
        phases_conclude(t, cls);
        return false;
    }
    lock_acquire(&t->isolate->classes.lock);
    if (class_state_peek(t, cls)->status < STATUS_LINKED)
        class_state_peek(t, cls)->status = STATUS_LINKED;
    lock_release(&t->isolate->classes.lock);
    return true;
}
