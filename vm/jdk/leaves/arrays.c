/* Leaves that copy, fill, compare and hash arrays. */
#include "jdk/leaves/leaves.h"
#include "jdk/leaves/polynomial.h"
#include "os/arch.h"

#include ARCH_HEADER(scan.h)

#define OBJECT "L" JDK_OBJECT ";"

/* ---- Copying ---- */

static inline int64_t move_elements(Thread *t, const Class *cls, char *to, const char *from,
                                    size_t count)
{
    size_t size = count << cls->element_shift;
    bool has_refs = cls->layout == LAYOUT_REFERENCE_ARRAY;
    if (LIKELY(size <= SCAN_SHORT_BYTES)) {
        scan_move_short(to, from, size);
        if (has_refs && size) {
            ref_stored(t, (Ref *)to);
            ref_stored(t, (Ref *)(to + size) - 1);
        }
    } else if (has_refs) {
        heap_copy_refs(t, (Ref *)to, (const Ref *)from, count);
    } else {
        memmove(to, from, size);
    }
    return 0;
}

/* If an element has the wrong type, this declines after some stores. That is harmless: the arrays
 * are distinct, so the real method repeats the same stores before it throws. */
static int64_t copy_checking(Thread *t, const Class *component, Ref *to, const Ref *from,
                             size_t count)
{
    uint32_t accepted_id = component->id;
    for (size_t i = 0; i < count; i++) {
        Ref element = __atomic_load_n(&from[i], __ATOMIC_RELAXED);
        if (element && leaf_object(t, element)->class_id != accepted_id) {
            accepted_id = leaf_object(t, element)->class_id;
            if (!class_is_subtype(class_table[accepted_id], component))
                return LEAF_DECLINED;
        }
        to[i] = element;
        ref_stored(t, &to[i]);
    }
    return 0;
}

__attribute__((noinline)) static int64_t copy_between_types(Thread *t, Ref source, int32_t from,
                                                            Ref target, int32_t to, int32_t count)
{
    const Class *source_class = object_class(leaf_object(t, source));
    const Class *cls = object_class(leaf_object(t, target));
    if (source_class->layout != LAYOUT_REFERENCE_ARRAY || cls->layout != LAYOUT_REFERENCE_ARRAY)
        return LEAF_DECLINED;
    const void *in = leaf_span(t, source, from, count, cls->element_shift);
    void *out = leaf_span(t, target, to, count, cls->element_shift);
    if (!in || !out)
        return LEAF_DECLINED;
    return class_is_subtype(source_class->component, cls->component)
               ? move_elements(t, cls, out, in, count)
               : copy_checking(t, cls->component, out, in, count);
}

static int64_t arraycopy(Thread *t, Ref source, int32_t from, Ref target, int32_t to, int32_t count)
{
    if (UNLIKELY(!source || !target))
        return LEAF_DECLINED;
    if (UNLIKELY(leaf_object(t, source)->class_id != leaf_object(t, target)->class_id))
        return copy_between_types(t, source, from, target, to, count);
    const Class *cls = object_class(leaf_object(t, source));
    if (UNLIKELY(cls->layout != LAYOUT_PRIMITIVE_ARRAY && cls->layout != LAYOUT_REFERENCE_ARRAY))
        return LEAF_DECLINED;
    const void *in = leaf_span(t, source, from, count, cls->element_shift);
    void *out = leaf_span(t, target, to, count, cls->element_shift);
    return LIKELY(in && out) ? move_elements(t, cls, out, in, count) : LEAF_DECLINED;
}

/* ---- Filling ---- */

static inline int64_t fill(Thread *t, Ref array, int32_t from, int32_t end, uint64_t value,
                           unsigned shift)
{
    int64_t count = (int64_t)end - from;
    char *out = leaf_span(t, array, from, count, shift);
    if (!out)
        return LEAF_DECLINED;
    uint64_t element_mask = UINT64_MAX >> (64 - (8 << shift));
    size_t size = (size_t)count << shift;
    if (size > SCAN_SHORT_BYTES && (!shift || !(value & element_mask)))
        memset(out, (uint8_t)value, size);
    else
        scan_fill(out, size, (value & element_mask) * (UINT64_MAX / element_mask));
    return 0;
}

static int64_t fill_range_refs(Thread *t, Ref array, int32_t from, int32_t end, Ref value)
{
    if (!array ||
        (value && !object_is_instance(leaf_object(t, value),
                                      object_class(leaf_object(t, array))->component)) ||
        fill(t, array, from, end, value, 2) == LEAF_DECLINED)
        return LEAF_DECLINED;
    if (value)
        heap_refs_stored(t, ARRAY_DATA(leaf_object(t, array), Ref) + from, end - from);
    return 0;
}

static int64_t fill_refs(Thread *t, Ref array, Ref value)
{
    return fill_range_refs(t, array, 0, leaf_length(t, array), value);
}

#define FILL(bits, shift)                                                             \
    static int64_t fill_range_##bits(Thread *t, Ref array, int32_t from, int32_t end, \
                                     uint64_t value)                                  \
    {                                                                                 \
        return fill(t, array, from, end, value, shift);                               \
    }                                                                                 \
    static int64_t fill_##bits(Thread *t, Ref array, uint64_t value)                  \
    {                                                                                 \
        return fill(t, array, 0, leaf_length(t, array), value, shift);                \
    }
FILL(8, 0)
FILL(16, 1)
FILL(32, 2)
FILL(64, 3)

/* ---- Comparing and hashing ---- */

static inline int64_t equals(const Thread *t, Ref a, Ref b, unsigned shift)
{
    int32_t count = leaf_length(t, a);
    if (a == b || count != leaf_length(t, b))
        return a == b;
    size_t size = (size_t)count << shift;
    if (UNLIKELY(size > LEAF_MAX_BYTES))
        return LEAF_DECLINED;
    return scan_equal(ARRAY_DATA(leaf_object(t, a), char), ARRAY_DATA(leaf_object(t, b), char),
                      size);
}

#define EQUALS(bits, shift)                               \
    static int64_t equals_##bits(Thread *t, Ref a, Ref b) \
    {                                                     \
        return equals(t, a, b, shift);                    \
    }
EQUALS(8, 0)
EQUALS(16, 1)
EQUALS(32, 2)
EQUALS(64, 3)

/* With no mismatch, the result is the complement of how many elements the caller still has to
 * compare, which here is always 0. */
static int64_t mismatch(Thread *t, Ref a, int64_t a_offset, Ref b, int64_t b_offset, int32_t count,
                        int32_t shift)
{
    if ((uint32_t)shift > 3 || count < 0)
        return LEAF_DECLINED;
    int64_t size = (int64_t)count << shift;
    const char *left = leaf_unsafe_span(t, a, a_offset, size);
    const char *right = leaf_unsafe_span(t, b, b_offset, size);
    if (!left || !right)
        return LEAF_DECLINED;
    int64_t at = (int64_t)scan_mismatch(left, right, size);
    return at < size ? at >> shift : ~0;
}

#define HASH(name, shift)                                                                    \
    static int64_t hash_##name(Thread *t, Ref array)                                         \
    {                                                                                        \
        int32_t count = leaf_length(t, array);                                               \
        const void *elements = leaf_span(t, array, 0, count, shift);                         \
        return elements ? (int32_t)polynomial_of_##name(1, elements, count) : LEAF_DECLINED; \
    }
HASH(bytes, 0)
HASH(chars, 1)
HASH(ints, 2)

/* type is an operand of newarray. That of booleans stands for unsigned bytes. */
static int64_t hash_range(Thread *t, Ref array, int32_t from, int32_t count, int32_t seed,
                          int32_t type)
{
    enum { OF_BOOLEANS = 4, OF_CHARS = 5, OF_BYTES = 8, OF_INTS = 10 };
    const Class *component = array ? object_class(leaf_object(t, array))->component : NULL;
    char kind = type == OF_CHARS ? 'C' : type == OF_INTS ? 'I' : 'B';
    bool is_known = kind != 'B' || type == OF_BOOLEANS || type == OF_BYTES;
    const void *elements =
        is_known && component && component->kind == kind
            ? leaf_span(t, array, from, count, object_class(leaf_object(t, array))->element_shift)
            : NULL;
    if (!elements)
        return LEAF_DECLINED;
    return (int32_t)(type == OF_BOOLEANS ? polynomial_of_latin1(seed, elements, count)
                     : type == OF_BYTES  ? polynomial_of_bytes(seed, elements, count)
                     : type == OF_CHARS  ? polynomial_of_chars(seed, elements, count)
                                         : polynomial_of_ints(seed, elements, count));
}

#define FILL_LEAVES(element, suffix)                                 \
    LEAF("fill([" element element ")V", fill_##suffix, LEAF_WRITES), \
        LEAF("fill([" element "II" element ")V", fill_range_##suffix, LEAF_WRITES)

static const LeafMethod arrays_methods[] = {
    FILL_LEAVES("Z", 8),
    FILL_LEAVES("B", 8),
    FILL_LEAVES("C", 16),
    FILL_LEAVES("S", 16),
    FILL_LEAVES("I", 32),
    FILL_LEAVES("F", 32),
    FILL_LEAVES("J", 64),
    FILL_LEAVES("D", 64),
    FILL_LEAVES(OBJECT, refs),
    LEAF("equals([B[B)Z", equals_8, LEAF_READS),
    LEAF("equals([C[C)Z", equals_16, LEAF_READS),
    LEAF("equals([S[S)Z", equals_16, LEAF_READS),
    LEAF("equals([I[I)Z", equals_32, LEAF_READS),
    LEAF("equals([J[J)Z", equals_64, LEAF_READS),
    LEAF("hashCode([B)I", hash_bytes, LEAF_READS),
    LEAF("hashCode([C)I", hash_chars, LEAF_READS),
    LEAF("hashCode([I)I", hash_ints, LEAF_READS),
};

static const LeafMethod support_methods[] = {
    LEAF("vectorizedHashCode(L" JDK_OBJECT ";IIII)I", hash_range, LEAF_READS),
    LEAF("vectorizedMismatch(" OBJECT "J" OBJECT "JII)I", mismatch, LEAF_READS),
};

static const LeafMethod system_methods[] = {
    LEAF("arraycopy(" OBJECT "I" OBJECT "II)V", arraycopy, LEAF_WRITES),
};

const LeafClass array_leaves[] = {
    LEAF_CLASS("java/util/Arrays", arrays_methods, NULL),
    LEAF_CLASS("jdk/internal/util/ArraysSupport", support_methods, NULL),
    LEAF_CLASS("java/lang/System", system_methods, NULL),
    {0},
};
