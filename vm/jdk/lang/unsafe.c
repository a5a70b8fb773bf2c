/* jdk.internal.misc.Unsafe: single values, atomic operations, and the layout of objects. */
#include "jdk/lang/unsafe.h"

#include "interp/compiled.h"
#include "jdk/lang/invocation.h"
#include "jdk/lang/members.h"
#include "jdk/native.h"
#include "os/processor.h"
#include "runtime/frames.h"
#include "runtime/resources/mappings.h"

#include <stdlib.h>
#include <string.h>

#define PLACE Thread *t, UNUSED Handle self, Handle base, int64_t offset
#define LOCATE(type, use) unsafe_locate(t, handle_get(base), offset, sizeof(type), use)

/*    Java's name, descriptor, C type */
#define PRIMITIVES(X)        \
    X(Boolean, "Z", uint8_t) \
    X(Byte, "B", int8_t)     \
    X(Char, "C", uint16_t)   \
    X(Short, "S", int16_t)   \
    X(Int, "I", int32_t)     \
    X(Long, "J", int64_t)    \
    X(Float, "F", float)     \
    X(Double, "D", double)

static bool is_static_final(const Object *base, int64_t offset)
{
    if (!(offset & UNSAFE_STATIC_BIT) || object_class(base) != known.mirror)
        return false;
    const Class *cls = mirror_class(base);
    for (const Field *each = cls->fields; each < cls->fields + cls->field_count; each++)
        if ((each->flags & ACC_STATIC) && unsafe_static_offset(each) == offset)
            return each->flags & ACC_FINAL;
    return false;
}

static void note_if_final(const Thread *t, const Object *base, int64_t offset)
{
    if (is_static_final(base, offset))
        compiled_final_replaced(t);
}

typedef struct {
    void *address;
    uint64_t bits;
    uint64_t expected;
} Access;

static inline void perform(Thread *t, Handle base, MappedAccess *action, Access *access)
{
    if (access->address && handle_get(base))
        action(access);
    else if (access->address)
        mappings_attempt(t, action, access);
}

/* Plain accesses may be unaligned. An aligned one is a single instruction. Each load acquires and
 * each store releases, so a volatile access differs only by a fence after a store. */
#define AS_FUNCTIONS(name, kind, type)                           \
    RACES static void load_##name(void *context)                 \
    {                                                            \
        Access *access = context;                                \
        memcpy(&access->bits, access->address, sizeof(type));    \
        processor_acquire();                                     \
    }                                                            \
    RACES static void store_##name(void *context)                \
    {                                                            \
        const Access *access = context;                          \
        processor_release();                                     \
        memcpy(access->address, &access->bits, sizeof(type));    \
    }                                                            \
    static type get_##name(PLACE)                                \
    {                                                            \
        Access access = {.address = LOCATE(type, UNSAFE_READ)};  \
        perform(t, base, load_##name, &access);                  \
        type value;                                              \
        memcpy(&value, &access.bits, sizeof value);              \
        return value;                                            \
    }                                                            \
    static void put_##name(PLACE, type value)                    \
    {                                                            \
        Access access = {.address = LOCATE(type, UNSAFE_WRITE)}; \
        memcpy(&access.bits, &value, sizeof value);              \
        perform(t, base, store_##name, &access);                 \
        if (handle_get(base))                                    \
            note_if_final(t, handle_get(base), offset);          \
    }                                                            \
    static void put_volatile_##name(PLACE, type value)           \
    {                                                            \
        put_##name(t, self, base, offset, value);                \
        atomic_thread_fence(memory_order_seq_cst);               \
    }
PRIMITIVES(AS_FUNCTIONS)
#undef AS_FUNCTIONS

static Object *get_reference(PLACE)
{
    const Ref *slot = LOCATE(Ref, UNSAFE_REFERENCE);
    return slot ? ref_load(t, slot) : NULL;
}

/* A null base means native memory, which the collector does not scan, so there is no card to
 * mark. */
static void note_store(Thread *t, const Object *base, int64_t offset, Ref *slot)
{
    if (!base)
        return;
    ref_stored(t, slot);
    note_if_final(t, base, offset);
}

static void put_reference(PLACE, Handle value)
{
    Ref *slot = LOCATE(Ref, UNSAFE_REFERENCE);
    if (!slot)
        return;
    __atomic_store_n(slot, ref_encode(t, handle_get(value)), __ATOMIC_RELEASE);
    note_store(t, handle_get(base), offset, slot);
}

static void put_volatile_reference(PLACE, Handle value)
{
    put_reference(t, self, base, offset, value);
    atomic_thread_fence(memory_order_seq_cst);
}

static Object *exchange_reference(PLACE, Handle expected, Handle value)
{
    Ref *slot = LOCATE(Ref, UNSAFE_REFERENCE);
    if (!slot)
        return NULL;
    Ref seen = __sync_val_compare_and_swap(slot, ref_encode(t, handle_get(expected)),
                                           ref_encode(t, handle_get(value)));
    note_store(t, handle_get(base), offset, slot);
    return ref_decode(t, seen);
}

static bool swap_reference(PLACE, Handle expected, Handle value)
{
    return exchange_reference(t, self, base, offset, expected, value) == handle_get(expected);
}

static void exchange_32(void *context)
{
    Access *access = context;
    access->bits = __sync_val_compare_and_swap((uint32_t *)access->address,
                                               (uint32_t)access->expected, (uint32_t)access->bits);
}

static int32_t exchange_int(PLACE, int32_t expected, int32_t value)
{
    Access access = {LOCATE(int32_t, UNSAFE_WRITE), (uint32_t)value, (uint32_t)expected};
    perform(t, base, exchange_32, &access);
    return (int32_t)access.bits;
}

static bool swap_int(PLACE, int32_t expected, int32_t value)
{
    return exchange_int(t, self, base, offset, expected, value) == expected;
}

static void exchange_64(void *context)
{
    Access *access = context;
    access->bits =
        __sync_val_compare_and_swap((uint64_t *)access->address, access->expected, access->bits);
}

static int64_t exchange_long(PLACE, int64_t expected, int64_t value)
{
    Access access = {LOCATE(int64_t, UNSAFE_WRITE), (uint64_t)value, (uint64_t)expected};
    perform(t, base, exchange_64, &access);
    return (int64_t)access.bits;
}

static bool swap_long(PLACE, int64_t expected, int64_t value)
{
    return exchange_long(t, self, base, offset, expected, value) == expected;
}

static void load_fence(void)
{
    atomic_thread_fence(memory_order_acquire);
}

static void store_fence(void)
{
    atomic_thread_fence(memory_order_release);
}

static void full_fence(void)
{
    atomic_thread_fence(memory_order_seq_cst);
}

Object *unsafe_static_base(Thread *t, const Field *field)
{
    return class_mirror(t, field->holder);
}

int64_t unsafe_static_offset(const Field *field)
{
    return UNSAFE_STATIC_BIT | field->offset;
}

/* NULL, with an exception pending, if whether the field is static differs from is_static. */
static const Field *field_of_sort(Thread *t, Handle reflected, bool is_static)
{
    const Field *field = member_field(t, handle_get(reflected));
    if (((field->flags & ACC_STATIC) != 0) == is_static)
        return field;
    exception_throw_plain(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION);
    return NULL;
}

static int64_t object_field_offset(Thread *t, UNUSED Handle self, Handle reflected)
{
    const Field *field = field_of_sort(t, reflected, false);
    return field ? field->offset : 0;
}

static int64_t named_field_offset(Thread *t, UNUSED Handle self, Handle mirror, Handle name)
{
    const char *text = string_to_modified_utf8(t, handle_get(name));
    if (!text)
        return 0;
    const Field *field = class_declared_field(mirror_class(handle_get(mirror)), text, NULL);
    if (field)
        return field->flags & ACC_STATIC ? unsafe_static_offset(field) : field->offset;
    exception_throw_plain(t, JDK_INTERNAL_ERROR);
    return 0;
}

static int64_t static_field_offset(Thread *t, UNUSED Handle self, Handle reflected)
{
    const Field *field = field_of_sort(t, reflected, true);
    return field ? unsafe_static_offset(field) : 0;
}

static Object *static_field_base(Thread *t, UNUSED Handle self, Handle reflected)
{
    const Field *field = field_of_sort(t, reflected, true);
    return field ? unsafe_static_base(t, field) : NULL;
}

static int32_t array_index_scale(Thread *t, UNUSED Handle self, Handle mirror)
{
    const Class *cls = mirror_class(handle_get(mirror));
    if (class_is_array(cls))
        return 1 << cls->element_shift;
    exception_throw(t, JDK_NO_CLASS_DEF_FOUND_ERROR, "java/lang/InvalidClassException");
    return 0;
}

static int32_t array_base_offset(Thread *t, Handle self, Handle mirror)
{
    return array_index_scale(t, self, mirror) ? ARRAY_DATA_OFFSET : 0;
}

/* TRIGGER_METHOD_HANDLE if the first caller outside Unsafe is the machinery of method handles;
 * otherwise TRIGGER_REFLECTION. */
static InitTrigger trigger_of_caller(const Thread *t)
{
    static const char package[] = "java/lang/invoke/";
    for (FrameIterator it = frames_of(t); frames_next(&it);) {
        const Class *holder = it.method->holder;
        if (native_class_is(holder, UNSAFE_CLASS))
            continue;
        bool is_handle = strncmp(holder->name, package, strlen(package)) == 0 &&
                         !native_class_is(holder, "java/lang/invoke/MethodHandles$Lookup");
        return is_handle ? TRIGGER_METHOD_HANDLE : TRIGGER_REFLECTION;
    }
    return TRIGGER_REFLECTION;
}

static bool should_be_initialized(Thread *t, UNUSED Handle self, Handle mirror)
{
    const Class *cls = mirror_class(handle_get(mirror));
    return cls->file && !class_is_initialized(t, cls);
}

static void ensure_initialized(Thread *t, Handle self, Handle mirror)
{
    if (should_be_initialized(t, self, mirror))
        class_initialize(t, mirror_class(handle_get(mirror)), trigger_of_caller(t));
}

static Object *allocate_instance(Thread *t, UNUSED Handle self, Handle mirror)
{
    if (!exception_require(t, mirror))
        return NULL;
    const Class *cls = mirror_class(handle_get(mirror));
    bool is_ready = class_is_initialized(t, cls);
    return invocation_allocate(t, cls, is_ready ? TRIGGER_REFLECTION : trigger_of_caller(t));
}

static void throw_exception(Thread *t, UNUSED Handle self, Handle throwable)
{
    if (exception_require(t, throwable))
        exception_raise(t, handle_get(throwable));
}

static int32_t get_load_average(UNUSED Thread *t, UNUSED Handle self, Handle averages,
                                int32_t count)
{
    return getloadavg(ARRAY_DATA(handle_get(averages), double), count);
}

#define AS_NATIVES(name, kind, type)                         \
    NATIVE("get" #name "(LJ)" kind, get_##name),             \
        NATIVE("get" #name "Volatile(LJ)" kind, get_##name), \
        NATIVE("put" #name "(LJ" kind ")V", put_##name),     \
        NATIVE("put" #name "Volatile(LJ" kind ")V", put_volatile_##name),
static const Native primitive_natives[] = {PRIMITIVES(AS_NATIVES)};
#undef AS_NATIVES

static const Native general_natives[] = {
    NATIVE_NOTHING("registerNatives()V"),
    NATIVE("getReference(LJ)L", get_reference),
    NATIVE("getReferenceVolatile(LJ)L", get_reference),
    NATIVE("putReference(LJL)V", put_reference),
    NATIVE("putReferenceVolatile(LJL)V", put_volatile_reference),
    NATIVE("compareAndSetReference(LJLL)Z", swap_reference),
    NATIVE("compareAndExchangeReference(LJLL)L", exchange_reference),
    NATIVE("compareAndSetInt(LJII)Z", swap_int),
    NATIVE("compareAndExchangeInt(LJII)I", exchange_int),
    NATIVE("compareAndSetLong(LJJJ)Z", swap_long),
    NATIVE("compareAndExchangeLong(LJJJ)J", exchange_long),
    NATIVE("loadFence()V", load_fence),
    NATIVE("storeFence()V", store_fence),
    NATIVE("fullFence()V", full_fence),
    NATIVE("objectFieldOffset0(L)J", object_field_offset),
    NATIVE("objectFieldOffset1(LL)J", named_field_offset),
    NATIVE("staticFieldOffset0(L)J", static_field_offset),
    NATIVE("staticFieldBase0(L)L", static_field_base),
    NATIVE("arrayBaseOffset0(L)I", array_base_offset),
    NATIVE("arrayIndexScale0(L)I", array_index_scale),
    NATIVE("shouldBeInitialized0(L)Z", should_be_initialized),
    NATIVE("ensureClassInitialized0(L)V", ensure_initialized),
    NATIVE("allocateInstance(L)L", allocate_instance),
    NATIVE("throwException(L)V", throw_exception),
    NATIVE("getLoadAverage0(LI)I", get_load_average),
};

const NativeClass unsafe_natives[] = {
    NATIVE_CLASS(UNSAFE_CLASS, general_natives),
    NATIVE_CLASS(UNSAFE_CLASS, primitive_natives),
    {0},
};
