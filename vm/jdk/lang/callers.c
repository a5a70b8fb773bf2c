/* Who is calling: caller-sensitive methods, and the security manager's view of the stack. */
#include "jdk/lang/build.h"
#include "runtime/frames.h"

#include <string.h>

#define CONTROLLER_CLASS "java/security/AccessController"
#define METHOD_ACCESSOR_CLASS "jdk/internal/reflect/MethodAccessorImpl"

/* The parameters of AccessController.executePrivileged. */
enum { PRIVILEGED_CONTEXT = 1, PRIVILEGED_CALLER = 2 };

static bool method_is(const Method *method, const char *class_name, const char *name)
{
    return native_class_is(method->holder, class_name) && strcmp(method_name(method), name) == 0;
}

/* Whether a frame only relays a call, for reflection or a method handle. */
static bool is_relay(const Method *method)
{
    if (method->traits & METHOD_LAMBDA_FORM)
        return true;
    return method_is(method, "java/lang/reflect/Method", "invoke") ||
           native_class_extends(method->holder, METHOD_ACCESSOR_CLASS);
}

static Object *get_caller_class(Thread *t)
{
    FrameIterator it = frames_of(t);
    frames_next(&it);
    if (frames_next(&it) && !(it.method->traits & METHOD_CALLER_SENSITIVE)) {
        exception_throw(t, JDK_INTERNAL_ERROR, "CallerSensitive annotation expected at frame 1");
        return NULL;
    }
    while (frames_next(&it))
        if (!is_relay(it.method))
            return class_mirror(t, it.method->holder);
    return NULL;
}

static bool is_in_class_context(const Method *method)
{
    return !(method->flags & ACC_NATIVE) && !is_relay(method);
}

static Object *get_class_context(Thread *t, Handle self)
{
    if (!JDK_FIELD(handle_get(self), bool, "initialized")) {
        exception_throw(t, JDK_SECURITY_EXCEPTION, "security manager not initialized.");
        return NULL;
    }
    int32_t count = 0;
    for (FrameIterator it = frames_of(t); frames_next(&it);)
        count += is_in_class_context(it.method);
    Handle result = build_array(t, known.mirror, count);
    count = 0;
    for (FrameIterator it = frames_of(t); !exception_pending(t) && frames_next(&it);)
        if (is_in_class_context(it.method))
            build_element(t, result, count++, class_mirror(t, it.method->holder));
    return handle_get(result);
}

static Object *latest_user_defined_loader(Thread *t)
{
    for (FrameIterator it = frames_of(t); frames_next(&it);) {
        const Class *holder = it.method->holder;
        if (holder->loader_key > LOADER_PLATFORM && !(holder->traits & CLASS_UNCHECKED))
            return class_loader(t, holder);
    }
    return NULL;
}

typedef struct {
    int32_t domain_count;
    bool is_privileged;
    Object *privileged_context;
} Privileges;

/* Finds the protection domains up to the nearest doPrivileged, and stores them if given an array.
 * A class that has no mirror yet has no domain. Never collects. */
static Privileges find_domains(const Thread *t, Object *domains)
{
    Privileges found = {0};
    const Object *previous = NULL;
    uint32_t left = t->library.excused_frames
                        ? frames_mark(frames_of(t)).depth - t->library.excused_frames
                        : UINT32_MAX;
    for (FrameIterator it = frames_of(t); !found.is_privileged && frames_next(&it);) {
        if (!left--) {
            found.is_privileged = true;
            break;
        }
        const Object *mirror = ref_load(t, &class_state_peek(t, it.method->holder)->mirror);
        if (method_is(it.method, CONTROLLER_CLASS, "executePrivileged")) {
            found.is_privileged = true;
            found.privileged_context = ref_decode(t, frames_local(&it, PRIVILEGED_CONTEXT));
            mirror = ref_decode(t, frames_local(&it, PRIVILEGED_CALLER));
        }
        const Object *domain = mirror ? object_get_ref(t, mirror, jdk.mirror_domain) : NULL;
        if (!domain || domain == previous)
            continue;
        if (domains)
            array_set(t, domains, found.domain_count, domain);
        found.domain_count++;
        previous = domain;
    }
    return found;
}

static Object *get_stack_context(Thread *t)
{
    Privileges found = find_domains(t, NULL);
    if (!found.domain_count && found.is_privileged && !found.privileged_context)
        return NULL;
    Handle result = build_object(t, JDK_LOAD(t, "java/security/AccessControlContext"));
    Handle domains = handle_new(t, NULL);
    if (found.domain_count && !exception_pending(t))
        domains = build_array(t, JDK_LOAD(t, "java/security/ProtectionDomain"), found.domain_count);
    if (exception_pending(t))
        return NULL;
    found = find_domains(t, handle_get(domains));
    Object *context = handle_get(result);
    JDK_SET_REF(t, context, "context", handle_get(domains));
    JDK_SET_REF(t, context, "privilegedContext", found.privileged_context);
    JDK_FIELD(context, bool, "isPrivileged") = found.is_privileged;
    JDK_FIELD(context, bool, "isAuthorized") = true;
    return context;
}

static Object *get_inherited_context(Thread *t)
{
    const Object *thread = ref_decode(t, t->current);
    return thread ? JDK_GET_REF(t, thread, "inheritedAccessControlContext") : NULL;
}

static const Native reflection_natives[] = {
    NATIVE("getCallerClass()L", get_caller_class),
};

static const Native manager_natives[] = {
    NATIVE("getClassContext()L", get_class_context),
};

static const Native vm_natives[] = {
    NATIVE("latestUserDefinedLoader0()L", latest_user_defined_loader),
};

static const Native controller_natives[] = {
    NATIVE("getStackAccessControlContext()L", get_stack_context),
    NATIVE("getInheritedAccessControlContext()L", get_inherited_context),
    NATIVE_NOTHING("ensureMaterializedForStackWalk(L)V"),
};

const NativeClass caller_natives[] = {
    NATIVE_CLASS("jdk/internal/reflect/Reflection", reflection_natives),
    NATIVE_CLASS("java/lang/SecurityManager", manager_natives),
    NATIVE_CLASS("jdk/internal/misc/VM", vm_natives),
    NATIVE_CLASS(CONTROLLER_CLASS, controller_natives),
    {0},
};
