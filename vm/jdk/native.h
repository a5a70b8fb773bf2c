/* native.h: how the JDK's native methods are written.
 *
 * A native is a C function that takes the Thread, then the receiver unless the method is static,
 * then the parameters. References arrive as Handles and are returned as Object pointers; the
 * other types are bool, int8_t, uint16_t, int16_t, int32_t, int64_t, float and double. It runs in
 * its own handle scope, and its result is ignored if it leaves an exception pending.
 *
 * A native is bound on its first call, by name and by a descriptor in which L alone stands for
 * any class or array:
 *
 *     static const Native stream_natives[] = {
 *         NATIVE("readBytes(LII)I", stream_read_bytes),
 *         NATIVE_NOTHING("initIDs()V"),
 *     };
 *     const NativeClass file_natives[] = {
 *         NATIVE_CLASS("java/io/FileInputStream", stream_natives),
 *         {0},
 *     };
 *
 * Each file's list of classes is named in native_groups.h. */
#ifndef VM_JDK_NATIVE_H
#define VM_JDK_NATIVE_H

#include "classes/state.h"
#include "gc/heap.h"
#include "jdk/shape.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/strings.h"

typedef void NativeFunction(void);

typedef struct {
    const char *signature;
    NativeFunction *function;
} Native;

typedef struct {
    const char *name;
    const Native *natives;
    size_t count;
} NativeClass;

#define NATIVE(signature, function)             \
    {                                           \
        signature, (NativeFunction *)(function) \
    }

/* For a method whose name has gained a 0 in later releases, where a Java method wraps it. */
#define NATIVE_RENAMED(name, descriptor, function) \
    NATIVE(name descriptor, function), NATIVE(name "0" descriptor, function)

/* For a method that has nothing to do in this VM. If it has a result, that is zero or null. */
#define NATIVE_NOTHING(signature) NATIVE(signature, native_nothing)
int64_t native_nothing(void);

#define NATIVE_CLASS(name, natives)      \
    {                                    \
        name, natives, COUNT_OF(natives) \
    }

/* Marks a parameter that a native has no use for. */
#define UNUSED __attribute__((unused))

/* The function for a native method of a JDK class, or NULL. */
NativeFunction *native_find(const char *class_name, const char *name, const char *descriptor);

/* Fields of JDK objects, by name. The offset is looked up once for each place in the source, so
 * all objects that reach that place must inherit the field from the same class. Of fields
 * with the same name, the highest superclass's is taken. object is evaluated twice.
 * None of these collects. */
#define JDK_OFFSET(object, name)                     \
    __extension__({                                  \
        static _Atomic uint32_t cached;              \
        native_offset_cached(object, name, &cached); \
    })
#define JDK_FIELD(object, type, name) FIELD(object, type, JDK_OFFSET(object, name))
#define JDK_GET_REF(t, object, name) object_get_ref(t, object, JDK_OFFSET(object, name))
#define JDK_SET_REF(t, object, name, value) \
    object_set_ref(t, object, JDK_OFFSET(object, name), value)

uint32_t native_field_offset(const Object *object, const char *name);

/* The cache serves all isolates, so a class that an agent has altered neither uses nor fills it. */
static inline uint32_t native_offset_cached(const Object *object, const char *name,
                                            _Atomic uint32_t *cache)
{
    if (UNLIKELY(object_class(object)->traits & CLASS_ALTERED))
        return native_field_offset(object, name);
    if (UNLIKELY(!*cache))
        *cache = native_field_offset(object, name);
    return atomic_load_explicit(cache, memory_order_relaxed);
}

/* The address of a static field of a class that this isolate has loaded, valid until the next
 * collection. If it holds a reference, use ref_decode and ref_store on it. */
void *native_static(const Thread *t, const Class *cls, const char *name);

/* Loads and initialises a class of the bootstrap loader. NULL means an exception is pending. */
const Class *native_class(Thread *t, const char *name);

/* As native_class, for a class of java.base. The result is cached at each place in the source. */
#define JDK_LOAD(t, name)                      \
    __extension__({                            \
        static const Class *_Atomic loaded;    \
        native_class_cached(t, name, &loaded); \
    })
const Class *native_class_cached(Thread *t, const char *name, const Class *_Atomic *cache);

/* Whether cls is the JDK's class of that name. native_class_extends also accepts its subclasses. */
bool native_class_is(const Class *cls, const char *name);
bool native_class_extends(const Class *cls, const char *name);

/* Copies part of a byte array to scratch memory. Throws if it is null, or has no such part. */
Bytes native_copy_bytes(Thread *t, Handle array, int32_t offset, int32_t length);

#endif
