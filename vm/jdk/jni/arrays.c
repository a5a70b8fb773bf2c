/* The JNI functions for arrays and direct buffers. */
#include "classes/link.h"
#include "jdk/jni/env.h"
#include "jdk/lang/build.h"
#include "runtime/describe.h"

#include <string.h>

/* NULL means an exception is pending. */
static Object *array_of(Thread *t, jarray reference)
{
    Handle array = jni_handle(t, reference);
    return exception_require(t, array) ? handle_get(array) : NULL;
}

static size_t element_bytes(const Object *array, size_t count)
{
    return count << object_class(array)->element_shift;
}

static jsize get_length(JNIEnv *env, jarray reference)
{
    JNI_ENTRY(t, env);
    const Object *array = array_of(t, reference);
    return array ? array_length(array) : 0;
}

static jobjectArray new_object_array(JNIEnv *env, jsize length, jclass mirror, jobject initial)
{
    JNI_ENTRY(t, env);
    const Class *cls = jni_class(t, mirror);
    if (!cls || (cls->file && !class_initialize(t, cls, TRIGGER_REFLECTION)))
        return NULL;
    Object *array = heap_alloc_refs(t, cls, length);
    for (jsize i = 0; array && initial && i < length; i++)
        array_set(t, array, i, jni_object(t, initial));
    return jni_local(t, array);
}

static Object *array_with_index(Thread *t, jarray reference, jsize index)
{
    Object *array = array_of(t, reference);
    if (!array || (index >= 0 && index < array_length(array)))
        return array;
    exception_throw(t, JDK_ARRAY_INDEX_EXCEPTION, "Index %d out of bounds for length %d", index,
                    array_length(array));
    return NULL;
}

static jobject get_element(JNIEnv *env, jobjectArray reference, jsize index)
{
    JNI_ENTRY(t, env);
    const Object *array = array_with_index(t, reference, index);
    return array ? jni_local(t, array_get(t, array, index)) : NULL;
}

static void set_element(JNIEnv *env, jobjectArray reference, jsize index, jobject element)
{
    JNI_ENTRY(t, env);
    Object *array = array_with_index(t, reference, index);
    if (!array)
        return;
    const Object *object = jni_object(t, element);
    const Class *component = object_class(array)->component;
    if (!object || object_is_instance(object, component)) {
        array_set(t, array, index, object);
        return;
    }
    const char *given = describe_class(t, object_class(object));
    exception_throw(t, JDK_ARRAY_STORE_EXCEPTION, "type mismatch: can not store %s to %s[%d]",
                    given, describe_class(t, component), index);
}

static jarray new_primitives(JNIEnv *env, char kind, jsize length)
{
    JNI_ENTRY(t, env);
    return jni_local(t, heap_alloc_primitives(t, kind, length));
}

static void *get_elements(JNIEnv *env, jarray reference, jboolean *is_copy)
{
    JNI_ENTRY(t, env);
    const Object *array = array_of(t, reference);
    if (!array)
        return NULL;
    size_t size = element_bytes(array, array_length(array));
    void *copy = jni_copy_new(t, size + 1, is_copy);
    return copy ? memcpy(copy, ARRAY_DATA(array, char), size) : NULL;
}

static void release_elements(JNIEnv *env, jarray reference, void *copy, jint mode)
{
    JNI_ENTRY(t, env);
    Object *array = array_of(t, reference);
    if (array && mode != JNI_ABORT)
        memcpy(ARRAY_DATA(array, char), copy, element_bytes(array, array_length(array)));
    if (mode != JNI_COMMIT)
        jni_copy_free(env, copy);
}

/* Exactly one of to and from is given, unless count is 0. */
static void copy_region(JNIEnv *env, jarray reference, jsize start, jsize count, void *to,
                        const void *from)
{
    JNI_ENTRY(t, env);
    Object *array = array_of(t, reference);
    if (!array)
        return;
    if (count < 0) {
        exception_throw(t, JDK_ARRAY_INDEX_EXCEPTION, "Length %d is negative", count);
    } else if (start < 0 || start > array_length(array) - count) {
        exception_throw(t, JDK_ARRAY_INDEX_EXCEPTION,
                        "Array region %d..%lld out of bounds for length %d", start,
                        (long long)start + count, array_length(array));
    } else if (count > 0) {
        char *region = ARRAY_DATA(array, char) + element_bytes(array, start);
        memmove(to ? to : region, from ? from : region, element_bytes(array, count));
    }
}

static void *get_critical(JNIEnv *env, jarray reference, jboolean *is_copy)
{
    JNI_ENTRY(t, env);
    Object *array = array_of(t, reference);
    if (!array)
        return NULL;
    if (is_copy)
        *is_copy = false;
    t->library.jni->critical_depth++;
    return ARRAY_DATA(array, char);
}

static void release_critical(JNIEnv *env, UNUSED jarray reference, UNUSED void *elements,
                             UNUSED jint mode)
{
    JNI_ENTRY(t, env);
    t->library.jni->critical_depth -= t->library.jni->critical_depth > 0;
}

#define AS_FUNCTIONS(name, kind, type, member)                                            \
    typedef type name##Element;                                                           \
    static jarray new_##name(JNIEnv *env, jsize length)                                   \
    {                                                                                     \
        return new_primitives(env, kind, length);                                         \
    }                                                                                     \
    static name##Element *get_##name(JNIEnv *env, jarray array, jboolean *is_copy)        \
    {                                                                                     \
        return get_elements(env, array, is_copy);                                         \
    }                                                                                     \
    static void release_##name(JNIEnv *env, jarray array, name##Element *copy, jint mode) \
    {                                                                                     \
        release_elements(env, array, copy, mode);                                         \
    }                                                                                     \
    static void read_##name(JNIEnv *env, jarray array, jsize start, jsize count,          \
                            name##Element *to)                                            \
    {                                                                                     \
        copy_region(env, array, start, count, to, NULL);                                  \
    }                                                                                     \
    static void write_##name(JNIEnv *env, jarray array, jsize start, jsize count,         \
                             const name##Element *from)                                   \
    {                                                                                     \
        copy_region(env, array, start, count, NULL, from);                                \
    }
JNI_PRIMITIVES(AS_FUNCTIONS)
#undef AS_FUNCTIONS

static jobject new_direct_buffer(JNIEnv *env, void *address, jlong capacity)
{
    JNI_ENTRY(t, env);
    return jni_local(t, build_direct_buffer(t, address, capacity));
}

/* NULL unless the reference is to a direct buffer. This loads no class, which could collect, since
 * libraries ask while they hold a critical array. */
static const Object *direct_buffer(const Thread *t, jobject reference)
{
    static const char prefix[] = "java/nio/Direct";
    const Object *buffer = jni_object(t, reference);
    const Class *cls = buffer ? object_class(buffer) : NULL;
    bool is_direct = cls && strncmp(cls->name, prefix, strlen(prefix)) == 0 &&
                     native_class_extends(cls, "java/nio/Buffer");
    return is_direct ? buffer : NULL;
}

static void *get_buffer_address(JNIEnv *env, jobject reference)
{
    JNI_ENTRY(t, env);
    const Object *buffer = direct_buffer(t, reference);
    return buffer ? (void *)JDK_FIELD(buffer, const int64_t, "address") : NULL;
}

static jlong get_buffer_capacity(JNIEnv *env, jobject reference)
{
    JNI_ENTRY(t, env);
    const Object *buffer = direct_buffer(t, reference);
    return buffer ? JDK_FIELD(buffer, const int32_t, "capacity") : -1;
}

#define ADD_FUNCTIONS(name, ...)                          \
    table->New##name##Array = new_##name;                 \
    table->Get##name##ArrayElements = get_##name;         \
    table->Release##name##ArrayElements = release_##name; \
    table->Get##name##ArrayRegion = read_##name;          \
    table->Set##name##ArrayRegion = write_##name;

void jni_add_arrays(JniTable *table)
{
    table->GetArrayLength = get_length;
    table->NewObjectArray = new_object_array;
    table->GetObjectArrayElement = get_element;
    table->SetObjectArrayElement = set_element;
    table->GetPrimitiveArrayCritical = get_critical;
    table->ReleasePrimitiveArrayCritical = release_critical;
    table->NewDirectByteBuffer = new_direct_buffer;
    table->GetDirectBufferAddress = get_buffer_address;
    table->GetDirectBufferCapacity = get_buffer_capacity;
    JNI_PRIMITIVES(ADD_FUNCTIONS)
}
