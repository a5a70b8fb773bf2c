/* Leaves for Unsafe. In a server they serve the accesses that compiled code may not make unchecked.
 * They leave static fields, and memory that may fault, to the natives. */
#include "jdk/lang/unsafe.h"

#include <string.h>

#include "jdk/leaves/leaves.h"
#include "os/processor.h"

#define OBJECT "L" JDK_OBJECT ";"
#define PLACE Thread *t, UNUSED Ref self, Ref base, int64_t offset

/* These return an address, or NULL to decline. */
static inline void *in_object(const Thread *t, Ref base, int64_t offset, size_t size, UnsafeUse use)
{
    Object *object = leaf_object(t, base);
    return base && unsafe_is_within(object, offset, size, use) ? (char *)object + offset : NULL;
}

/* Where malloc is used, the memory holds every address, even those of mapped files. */
static inline void *in_own_memory(const Thread *t, int64_t address, size_t size)
{
    const NativeMemory *memory = &t->isolate->resources.native_memory;
    bool may_fault = !memory->capacity && t->isolate->resources.mappings;
    return !may_fault && native_memory_holds(memory, address, size) ? (void *)address : NULL;
}

static inline void *locate(const Thread *t, Ref base, int64_t offset, size_t size, UnsafeUse use)
{
    return base ? in_object(t, base, offset, size, use) : in_own_memory(t, offset, size);
}

/* ---- Single values ---- */

/* As in the natives, each load acquires and each store releases. */
#define DEFINE_ACCESSES(name, type)                                          \
    RACES static int64_t get_##name(PLACE)                                   \
    {                                                                        \
        type value;                                                          \
        const void *at = locate(t, base, offset, sizeof value, UNSAFE_READ); \
        if (!at)                                                             \
            return LEAF_DECLINED;                                            \
        memcpy(&value, at, sizeof value);                                    \
        processor_acquire();                                                 \
        return value;                                                        \
    }                                                                        \
    RACES static int64_t put_##name(PLACE, int64_t bits)                     \
    {                                                                        \
        type value = (type)bits;                                             \
        void *at = locate(t, base, offset, sizeof value, UNSAFE_WRITE);      \
        if (!at)                                                             \
            return LEAF_DECLINED;                                            \
        processor_release();                                                 \
        memcpy(at, &value, sizeof value);                                    \
        return 0;                                                            \
    }
DEFINE_ACCESSES(byte, int8_t)
DEFINE_ACCESSES(char, uint16_t)
DEFINE_ACCESSES(short, int16_t)
DEFINE_ACCESSES(int, int32_t)
DEFINE_ACCESSES(long, int64_t)

RACES static int64_t get_reference(PLACE)
{
    const Ref *slot = in_object(t, base, offset, sizeof *slot, UNSAFE_REFERENCE);
    return slot ? __atomic_load_n(slot, __ATOMIC_ACQUIRE) : LEAF_DECLINED;
}

RACES static int64_t put_reference(PLACE, int64_t value)
{
    Ref *slot = in_object(t, base, offset, sizeof *slot, UNSAFE_REFERENCE);
    if (!slot)
        return LEAF_DECLINED;
    __atomic_store_n(slot, (Ref)value, __ATOMIC_RELEASE);
    ref_stored(t, slot);
    return 0;
}

#define DEFINE_VOLATILE_PUT(name)                                 \
    static int64_t put_volatile_##name(PLACE, int64_t bits)       \
    {                                                             \
        int64_t result = put_##name(t, self, base, offset, bits); \
        atomic_thread_fence(memory_order_seq_cst);                \
        return result;                                            \
    }
DEFINE_VOLATILE_PUT(int)
DEFINE_VOLATILE_PUT(long)
DEFINE_VOLATILE_PUT(reference)

static int64_t swap_int(PLACE, int32_t expected, int32_t value)
{
    int32_t *at = locate(t, base, offset, sizeof *at, UNSAFE_WRITE);
    return at ? __sync_bool_compare_and_swap(at, expected, value) : LEAF_DECLINED;
}

static int64_t swap_long(PLACE, int64_t expected, int64_t value)
{
    int64_t *at = locate(t, base, offset, sizeof *at, UNSAFE_WRITE);
    return at ? __sync_bool_compare_and_swap(at, expected, value) : LEAF_DECLINED;
}

static int64_t swap_reference(PLACE, Ref expected, Ref value)
{
    Ref *slot = in_object(t, base, offset, sizeof *slot, UNSAFE_REFERENCE);
    if (!slot)
        return LEAF_DECLINED;
    bool has_swapped = __sync_bool_compare_and_swap(slot, expected, value);
    ref_stored(t, slot);
    return has_swapped;
}

/* ---- Ranges ---- */

static void *locate_range(const Thread *t, Ref base, int64_t offset, int64_t size)
{
    if (base)
        return leaf_unsafe_span(t, base, offset, size);
    return (uint64_t)size <= LEAF_MAX_BYTES ? in_own_memory(t, offset, size) : NULL;
}

static int64_t copy_memory(PLACE, Ref target, int64_t to, int64_t size)
{
    const void *in = locate_range(t, base, offset, size);
    void *out = locate_range(t, target, to, size);
    if (!in || !out)
        return LEAF_DECLINED;
    memmove(out, in, size);
    return 0;
}

/* The native clears a large range of native memory without taking its pages. */
static int64_t set_memory(PLACE, int64_t size, int32_t value)
{
    enum { SMALL_BYTES = 4096 };
    void *out = base || size < SMALL_BYTES ? locate_range(t, base, offset, size) : NULL;
    if (!out)
        return LEAF_DECLINED;
    memset(out, value, size);
    return 0;
}

/* A volatile load counts as a write, so that compiled code keeps no value across it. */
#define PLAIN(name, kind, type)                                    \
    LEAF("get" name "(" OBJECT "J)" kind, get_##type, LEAF_READS), \
        LEAF("put" name "(" OBJECT "J" kind ")V", put_##type, LEAF_WRITES)
#define ORDERED(name, kind, type)                                                            \
    LEAF("get" name "Volatile(" OBJECT "J)" kind, get_##type, LEAF_WRITES),                  \
        LEAF("put" name "Volatile(" OBJECT "J" kind ")V", put_volatile_##type, LEAF_WRITES), \
        LEAF("put" name "Release(" OBJECT "J" kind ")V", put_##type, LEAF_WRITES),           \
        LEAF("compareAndSet" name "(" OBJECT "J" kind kind ")Z", swap_##type, LEAF_WRITES)

static const LeafMethod methods[] = {
    PLAIN("Byte", "B", byte),
    PLAIN("Char", "C", char),
    PLAIN("Short", "S", short),
    PLAIN("Int", "I", int),
    PLAIN("Float", "F", int),
    PLAIN("Long", "J", long),
    PLAIN("Double", "D", long),
    PLAIN("Reference", OBJECT, reference),
    ORDERED("Int", "I", int),
    ORDERED("Long", "J", long),
    ORDERED("Reference", OBJECT, reference),
    LEAF("copyMemory0(" OBJECT "J" OBJECT "JJ)V", copy_memory, LEAF_WRITES),
    LEAF("setMemory0(" OBJECT "JJB)V", set_memory, LEAF_WRITES),
};

const LeafClass unsafe_leaves[] = {
    LEAF_CLASS(UNSAFE_CLASS, methods, NULL),
    {0},
};
