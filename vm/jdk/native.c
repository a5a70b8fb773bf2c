#include "jdk/native.h"

#include "classes/link.h"
#include "classes/loader.h"
#include "classfile/descriptor.h"
#include "interp/code.h"
#include "jdk/instrument/transform.h"
#include "jdk/jni/bridge.h"
#include "jdk/jni/jdk_libraries.h"
#include "jdk/native_groups.h"
#include "jdk/snapshot/api.h"
#include "jdk/template_natives.h"
#include "jdk/unsupported.h"
#include "os/arch.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/timing/sampler.h"

#include ARCH_HEADER(native_call.h)

#define AS_DECLARATION(group) extern const NativeClass group[];
NATIVE_GROUPS(AS_DECLARATION)
#undef AS_DECLARATION

#define AS_ELEMENT(group) group,
static const NativeClass *const groups[] = {NATIVE_GROUPS(AS_ELEMENT)};
#undef AS_ELEMENT

int64_t native_nothing(void)
{
    return 0;
}

static bool signature_matches(const char *signature, const char *name, const char *descriptor)
{
    size_t length = strlen(name);
    if (strncmp(signature, name, length) != 0)
        return false;
    signature += length;
    for (const char *p = descriptor; *p; p = descriptor_next(p))
        if (*signature++ != descriptor_kind(p))
            return false;
    return true;
}

NativeFunction *native_find(const char *class_name, const char *name, const char *descriptor)
{
    for (size_t g = 0; g < COUNT_OF(groups); g++) {
        for (const NativeClass *cls = groups[g]; cls->name; cls++) {
            if (strcmp(cls->name, class_name) != 0)
                continue;
            for (size_t i = 0; i < cls->count; i++)
                if (signature_matches(cls->natives[i].signature, name, descriptor))
                    return cls->natives[i].function;
        }
    }
    return NULL;
}

/* NULL if the VM does not implement the method, or with an exception pending. Threads that race
 * here publish equal bindings. */
static const NativeCall *bind_native(Thread *t, const Method *method)
{
    const Class *holder = method->holder;
    if (holder->traits & CLASS_IN_IMAGE ? jdk_library_facility(holder->module) != NULL
                                        : !api_has_natives(holder))
        return NULL;
    NativeFunction *function =
        native_find(holder->name, method_name(method), method_descriptor(method));
    const char *wrapper = function ? NULL : transform_unprefixed_name(t, method);
    if (wrapper)
        function = native_find(holder->name, wrapper, method_descriptor(method));
    if (!function)
        function = unsupported_native(method);
    NativeCall plan = {0};
    if (!function ||
        !native_call_plan(&plan, method_descriptor(method), !(method->flags & ACC_STATIC)))
        return NULL;
    plan.routine = routine_of(function);
    plan.suits_template = native_suits_template(holder->name, method_name(method));
    const NativeCall *call = space_copy(holder->space, &plan, sizeof plan);
    if (!call)
        exception_throw_out_of_memory(t, "Metaspace");
    /* ThreadSanitizer sees that the code was published only in the view that was written. */
    __atomic_store_n(&WRITABLE(WRITABLE(method)->code)->native, call, __ATOMIC_RELEASE);
    return call;
}

__attribute__((noinline)) static Value call_slowly(Thread *t, const Method *method,
                                                   const Slot *args)
{
    HANDLE_SCOPE(t);
    const NativeCall *call = method->code->native ? method->code->native : bind_native(t, method);
    if (isolate_is_template(t->isolate) && !(call && call->suits_template)) {
        isolate_fail(t->isolate,
                     "the class library's boot called %s.%s, whose result isolates cannot share",
                     method->holder->name, method_name(method));
        exception_raise_death(t);
    } else if (call) {
        return native_call(t, call, args);
    }
    return exception_pending(t) ? (Value){0} : jni_call(t, method, args);
}

Value library_call_native(Thread *t, const Method *method, const Slot *args)
{
    const NativeCall *call = __atomic_load_n(&method->code->native, __ATOMIC_ACQUIRE);
    if (UNLIKELY(!call || (!call->suits_template && isolate_is_template(t->isolate))))
        return call_slowly(t, method, args);
    HANDLE_SCOPE(t);
    Value result = native_call(t, call, args);
    if (!exception_is_death(t)) /* A continuation that is leaving has its frames twice. */
        sampler_poll(t, ACTIVITY_RUNNING);
    return result;
}

uint32_t native_field_offset(const Object *object, const char *name)
{
    const Field *found = NULL;
    for (const Class *cls = object_class(object); cls; cls = cls->super) {
        const Field *field = class_declared_field(cls, name, NULL);
        if (field && !(field->flags & ACC_STATIC))
            found = field;
    }
    assert(found);
    return found->offset;
}

void *native_static(const Thread *t, const Class *cls, const char *name)
{
    const Field *field = class_declared_field(cls, name, NULL);
    assert(field && (field->flags & ACC_STATIC));
    return (char *)class_state_peek(t, cls) + field->offset;
}

const Class *native_class(Thread *t, const char *name)
{
    const Class *cls = loader_load_boot(t, name);
    return cls && class_initialize(t, cls, TRIGGER_VM) ? cls : NULL;
}

const Class *native_class_cached(Thread *t, const char *name, const Class *_Atomic *cache)
{
    const Class *cls = *cache;
    if (cls && class_is_initialized(t, cls))
        return cls;
    cls = native_class(t, name);
    if (cls && !(cls->traits & CLASS_ALTERED))
        *cache = cls;
    return cls;
}

bool native_class_is(const Class *cls, const char *name)
{
    return (cls->traits & CLASS_IN_IMAGE) && strcmp(cls->name, name) == 0;
}

bool native_class_extends(const Class *cls, const char *name)
{
    while (cls && !native_class_is(cls, name))
        cls = cls->super;
    return cls != NULL;
}

Bytes native_copy_bytes(Thread *t, Handle array, int32_t offset, int32_t length)
{
    if (!exception_require(t, array))
        return (Bytes){0};
    int32_t size = array_length(handle_get(array));
    if (length < 0)
        exception_throw_plain(t, JDK_ARRAY_INDEX_EXCEPTION);
    else if (offset < 0 || length > size - offset)
        exception_throw(t, JDK_ARRAY_INDEX_EXCEPTION,
                        "Array region %d..%lld out of bounds for length %d", offset,
                        (long long)offset + length, size);
    if (exception_pending(t))
        return (Bytes){0};
    uint8_t *copy = scratch_alloc(t, (size_t)length);
    if (copy)
        memcpy(copy, ARRAY_DATA(handle_get(array), uint8_t) + offset, (size_t)length);
    return (Bytes){copy, (uint32_t)length};
}
