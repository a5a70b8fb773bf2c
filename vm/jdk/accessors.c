/* Implements runtime/library_objects.h. */
#include "gc/heap.h"
#include "jdk/lang/nesting.h"
#include "jdk/shape.h"
#include "runtime/class_state.h"
#include "runtime/library_objects.h"
#include "runtime/threads/mount.h"

/* Values of String.coder. */
enum { CODER_LATIN1, CODER_UTF16 };

static Object *wrap_bytes(Thread *t, Object *bytes, int8_t coder)
{
    if (!bytes)
        return NULL;
    HANDLE_SCOPE(t);
    Handle value = handle_new(t, bytes);
    Object *string = heap_alloc(t, known.string);
    if (string) {
        object_set_ref(t, string, jdk.string_value, handle_get(value));
        FIELD(string, int8_t, jdk.string_coder) = coder;
    }
    return string;
}

/* String's methods assume that a string is stored as Latin-1 whenever all its characters fit. */
Object *library_new_string(Thread *t, StringChars chars)
{
    if (chars.is_latin1)
        return wrap_bytes(t, heap_alloc_bytes(t, chars.data, chars.length), CODER_LATIN1);
    const uint16_t *units = chars.data;
    unsigned all = 0;
    for (size_t i = 0; i < chars.length; i++)
        all |= units[i];
    if (all > UINT8_MAX)
        return wrap_bytes(t, heap_alloc_bytes(t, units, chars.length * sizeof *units), CODER_UTF16);

    Object *bytes = heap_alloc_primitives(t, 'B', (int64_t)chars.length);
    for (size_t i = 0; bytes && i < chars.length; i++)
        ARRAY_DATA(bytes, uint8_t)[i] = (uint8_t)units[i];
    return wrap_bytes(t, bytes, CODER_LATIN1);
}

StringChars library_string_chars(const Thread *t, const Object *string)
{
    const Object *bytes = object_get_ref(t, string, jdk.string_value);
    int8_t coder = FIELD(string, const int8_t, jdk.string_coder);
    return (StringChars){ARRAY_DATA(bytes, const uint8_t), (size_t)array_length(bytes) >> coder,
                         coder == CODER_LATIN1};
}

void library_fill_mirror(const Thread *t, Object *mirror, const Object *loader,
                         const Object *module, const Object *component)
{
    object_set_ref(t, mirror, jdk.mirror_loader, loader);
    object_set_ref(t, mirror, jdk.mirror_module, module);
    object_set_ref(t, mirror, jdk.mirror_component, component);
    if (!jdk.mirror_modifiers)
        return;
    FIELD(mirror, uint16_t, jdk.mirror_modifiers) = nesting_modifiers(mirror_class(mirror));
    FIELD(mirror, bool, jdk.mirror_is_primitive) = class_is_primitive(mirror_class(mirror));
}

void library_set_protection_domain(const Thread *t, Object *mirror, const Object *domain)
{
    object_set_ref(t, mirror, jdk.mirror_domain, domain);
}

void library_set_class_data(const Thread *t, Object *mirror, const Object *data)
{
    object_set_ref(t, mirror, jdk.mirror_data, data);
}

Object *library_loader_parent(const Thread *t, const Object *loader)
{
    return object_get_ref(t, loader, jdk.loader_parent);
}

Object *library_loader_name(const Thread *t, const Object *loader)
{
    return object_get_ref(t, loader, jdk.loader_name);
}

Object *library_loader_name_and_id(const Thread *t, const Object *loader)
{
    return object_get_ref(t, loader, jdk.loader_name_and_id);
}

Object *library_unnamed_module(const Thread *t, const Object *loader)
{
    return object_get_ref(t, loader, jdk.loader_unnamed_module);
}

bool library_is_parallel_capable(const Thread *t, const Object *loader)
{
    return object_get_ref(t, loader, jdk.loader_parallel_locks) != NULL;
}

Object *library_module_name(const Thread *t, const Object *module)
{
    return object_get_ref(t, module, jdk.module_name);
}

Object *library_module_version(const Thread *t, const Object *module)
{
    return object_get_ref(t, module, jdk.module_version);
}

Object *library_throwable_message(const Thread *t, const Object *throwable)
{
    return object_get_ref(t, throwable, jdk.throwable_message);
}

/* Until a throwable is given a cause, its cause field points to the throwable itself. */
Object *library_throwable_cause(const Thread *t, const Object *throwable)
{
    Object *cause = object_get_ref(t, throwable, jdk.throwable_cause);
    return cause == throwable ? NULL : cause;
}

void library_set_throwable_cause(const Thread *t, Object *throwable, const Object *cause)
{
    object_set_ref(t, throwable, jdk.throwable_cause, cause);
}

Object *library_thread_name(const Thread *t)
{
    return object_get_ref(t, mount_running_thread(t), jdk.thread_name);
}

Object *library_carrier_name(const Thread *t)
{
    return object_get_ref(t, t->object, jdk.thread_name);
}

int library_thread_priority(const Thread *t)
{
    const Object *fields = thread_fields(t, t->object);
    return fields ? FIELD(fields, const int32_t, jdk.thread_priority) : THREAD_NORMAL_PRIORITY;
}

int64_t library_thread_id(const Thread *t)
{
    return FIELD(mount_running_thread(t), int64_t, jdk.thread_id);
}

bool library_thread_is_interrupted(const Thread *t)
{
    return FIELD(t->object, volatile bool, jdk.thread_interrupted);
}

Object *library_park_blocker(const Thread *t)
{
    return object_get_ref(t, mount_running_thread(t), jdk.thread_blocker);
}

ThreadState library_thread_state(const Thread *t)
{
    switch (thread_status(t, t->object)) {
    case THREAD_BLOCKED:
        return THREAD_STATE_BLOCKED;
    case THREAD_WAITING:
    case THREAD_PARKED:
        return THREAD_STATE_WAITING;
    case THREAD_SLEEPING:
    case THREAD_TIMED_WAITING:
    case THREAD_TIMED_PARKED:
        return THREAD_STATE_TIMED_WAITING;
    default:
        return THREAD_STATE_RUNNABLE;
    }
}

void library_set_thread_state(const Thread *t, ThreadState state)
{
    static const int32_t statuses[] = {
        [THREAD_STATE_RUNNABLE] = THREAD_RUNNABLE,
        [THREAD_STATE_BLOCKED] = THREAD_BLOCKED,
        [THREAD_STATE_WAITING] = THREAD_WAITING,
        [THREAD_STATE_TIMED_WAITING] = THREAD_TIMED_WAITING,
    };
    thread_set_status(t, t->object, statuses[state]);
}

Thread *volatile *library_thread_peer(const Object *object)
{
    return &FIELD(object, Thread *volatile, jdk.thread_peer);
}
