/* The initialisation procedure of JVMS 5.5, whose steps the comments number. */
#include "classes/link.h"

#include <string.h>

#include "classes/failure.h"
#include "classfile/descriptor.h"
#include "runtime/call.h"
#include "runtime/describe.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/timing/phases.h"

/* Why a class is initialised. For a supertype, that is the subclass, which is `nesting` steps away
 * from the class that was asked for. */
typedef struct {
    InitTrigger trigger;
    const Class *subclass;
    unsigned nesting;
} InitCause;

static bool initialize(Thread *t, const Class *cls, InitCause cause);

/* An error on the way to a supertype leaves the subclass unusable for good. In java, only an
 * initialiser's own code can overflow the stack there. So the stack is checked before the first
 * class is claimed, and then only in a hierarchy too deep for the stack's reserve. */
static bool check_stack(Thread *t, unsigned nesting)
{
    enum { UNCHECKED_NESTING = 32 };
    return (nesting > 0 && nesting <= UNCHECKED_NESTING) || exception_check_c_stack(t);
}

static bool set_constant(Thread *t, const Class *cls, const Field *field)
{
    unsigned index = field_info(field).constant_value;
    if (field->kind == 'L') {
        Object *string = intern_utf8(t, constant_text(cls->file, index));
        object_set_ref(t, &class_state_peek(t, cls)->header, field->offset, string);
        return string != NULL;
    }
    uint64_t value = constant_number(cls->file, index);
    if (field->kind == 'Z')
        value &= 1;
    memcpy(&FIELD(class_state_peek(t, cls), char, field->offset), &value, kind_size(field->kind));
    return true;
}

/* Whether initialize would succeed at once. initialize_interfaces skips such interfaces, so that it
 * does not walk a part of the hierarchy again for each path that leads there. */
static bool is_done_for(const Thread *t, const Class *cls)
{
    const ClassState *state = class_state_peek(t, cls);
    ClassStatus status = state ? state->status : STATUS_UNDEFINED;
    return status == STATUS_INITIALIZED ||
           (status == STATUS_INITIALIZING && state->initializer == t->serial);
}

/* Step 7: the superinterfaces that have default methods, each after its own superinterfaces. */
static bool initialize_interfaces(Thread *t, const Class *of, InitCause cause)
{
    for (uint32_t i = 0; i < of->interface_count; i++) {
        const Class *interface = of->interfaces[i];
        bool is_needed = false;
        for (uint32_t k = 0; k < interface->all_interface_count && !is_needed; k++) {
            const Class *above = class_table[interface->all_interfaces[k].id];
            is_needed = (above->traits & CLASS_HAS_DEFAULTS) && !is_done_for(t, above);
        }
        InitCause deeper = {cause.trigger, cause.subclass, cause.nesting + 1};
        if (is_needed &&
            !(check_stack(t, deeper.nesting) && initialize_interfaces(t, interface, deeper)))
            return false;
        if ((interface->traits & CLASS_HAS_DEFAULTS) && !initialize(t, interface, cause))
            return false;
    }
    return true;
}

static bool prepare_to_run(Thread *t, const Class *cls, unsigned nesting)
{
    for (const Field *field = cls->fields; field < cls->fields + cls->field_count; field++)
        if (field_info(field).constant_value && !set_constant(t, cls, field))
            return false;
    return class_is_interface(cls) ||
           ((!cls->super ||
             initialize(t, cls->super, (InitCause){TRIGGER_SUBCLASS, cls, nesting + 1})) &&
            initialize_interfaces(t, cls, (InitCause){TRIGGER_DEFAULT_METHOD, cls, nesting + 1}));
}

static void remember_failure(Thread *t, const Class *cls, bool wrap)
{
    HANDLE_SCOPE(t);
    wrap = wrap && !exception_is(t, JDK_ERROR);
    Handle thrown = handle_new(t, exception_catch(t));
    Handle cause = handle_new(t, library_initialization_failure(t, thrown));
    exception_catch(t);
    if (handle_get(cause))
        failure_store(t, cls, FAILURE_OF_INIT, cause);
    if (wrap)
        handle_set(thrown, call_new(t, JDK_INITIALIZER_ERROR, "(L" JDK_THROWABLE ";)V",
                                    handle_get(thrown)));
    exception_raise(t, handle_get(thrown));
}

/* Steps 10 to 12. A dying isolate leaves the class as it is, since none of its Java code will run
 * again. */
static bool conclude(Thread *t, const Class *cls, bool reached)
{
    if (exception_pending(t) && !exception_is_death(t))
        remember_failure(t, cls, reached);
    if (exception_is_death(t))
        return false;

    ClassState *state = class_state_peek(t, cls);
    if (isolate_is_template(t->isolate))
        state->initializer = INITIALIZED_BY_TEMPLATE;
    state->status = exception_pending(t) ? STATUS_ERRONEOUS : STATUS_INITIALIZED;
    monitor_broadcast(t, &state->header);
    return !exception_pending(t);
}

/* Steps 6 to 12. */
static bool run(Thread *t, const Class *cls, unsigned nesting)
{
    bool reached = prepare_to_run(t, cls, nesting);
    if (reached) {
        Phase phase;
        phases_init_begin(t, &phase, cls);
        if (cls->initializer)
            call_method(t, cls->initializer, NULL);
        if ((cls->traits & CLASS_IN_IMAGE) && !exception_pending(t))
            library_class_initialized(t, cls);
        phases_init_end(t, &phase);
    }
    phases_conclude(t, cls);
    return conclude(t, cls, reached);
}

bool class_finish_initializing(Thread *t, const Class *cls)
{
    return conclude(t, cls, true);
}

static bool await_other_thread(Thread *t, const Class *cls)
{
    Phase phase;
    phases_begin(t, &phase, cls);
    bool alive = monitor_await_change(t, &class_state_peek(t, cls)->header,
                                      offsetof(ClassState, status), STATUS_INITIALIZING);
    phases_wait_end(t, &phase);
    return alive;
}

static bool throw_erroneous(Thread *t, const Class *cls)
{
    HANDLE_SCOPE(t);
    Handle cause = handle_new(t, failure_find(t, cls, FAILURE_OF_INIT));
    exception_throw_caused(
        t, JDK_NO_CLASS_DEF_FOUND_ERROR, cause,
        scratch_printf(t, "Could not initialize class %s", describe_class(t, cls)));
    return false;
}

static bool initialize(Thread *t, const Class *cls, InitCause cause)
{
    if (!class_link(t, cls))
        return false;
    for (;;) {
        ClassState *state = class_state_peek(t, cls);
        switch (atomic_load(&state->status)) {
        case STATUS_INITIALIZED: /* Step 4. */
            return true;
        case STATUS_ERRONEOUS: /* Step 5. */
            return throw_erroneous(t, cls);
        case STATUS_INITIALIZING: /* Steps 2 and 3. */
            if (state->initializer == t->serial)
                return true;
            if (!await_other_thread(t, cls))
                return false;
            continue;
        default:
            break;
        }
        if (!check_stack(t, cause.nesting))
            return false;
        uint32_t expected = STATUS_LINKED;
        if (atomic_compare_exchange_strong(&state->status, &expected, STATUS_INITIALIZING)) {
            state->initializer = t->serial;
            phases_init_claimed(t, cls, cause.trigger, cause.subclass);
            return run(t, cls, cause.nesting);
        }
    }
}

bool class_initialize_slow(Thread *t, const Class *cls, InitTrigger trigger)
{
    return initialize(t, cls, (InitCause){.trigger = trigger});
}
