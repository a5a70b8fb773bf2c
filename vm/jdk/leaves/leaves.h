/* leaves.h: how the leaves of runtime/leaf.h are written and listed.
 *
 * A leaf trusts nothing about its arguments but their types, since reflection can reach the private
 * methods that it replaces. */
#ifndef VM_JDK_LEAVES_LEAVES_H
#define VM_JDK_LEAVES_LEAVES_H

#include "jdk/native.h"
#include "runtime/leaf.h"

typedef struct {
    const char *signature; /* The name and the whole descriptor. */
    Leaf leaf;
} LeafMethod;

typedef struct {
    const char *name;
    const LeafMethod *methods;
    size_t count;
    /* Whether this processor can run the leaves. NULL if every processor can. */
    bool (*is_supported)(void);
} LeafClass;

enum { LEAF_TOTAL = 0, LEAF_READS = 1, LEAF_WRITES = 2 | LEAF_READS };

/* kind is LEAF_TOTAL if the leaf never declines and writes nothing that Java code can read. */
#define LEAF(signature, function, kind)                                             \
    {                                                                               \
        signature,                                                                  \
        {                                                                           \
            (void (*)(void))(function), (kind) != LEAF_TOTAL, (kind) == LEAF_WRITES \
        }                                                                           \
    }

#define LEAF_CLASS(name, methods, is_supported)        \
    {                                                  \
        name, methods, COUNT_OF(methods), is_supported \
    }

/* Each file's list of classes, which ends with an empty one. */
/* clang-format off */
#define LEAF_GROUPS(X)                                                        \
    X(array_leaves) X(big_integer_leaves) X(checksum_leaves) X(cipher_leaves) \
    X(digest_leaves) X(math_leaves) X(object_leaves) X(string_leaves)        \
    X(unsafe_leaves) X(continuation_leaves)
/* clang-format on */

/* A leaf cannot poll for a collection or a kill, so it declines any larger job. */
enum { LEAF_MAX_BYTES = 4 << 20 };

/* A reference that is not null. */
static inline Object *leaf_object(const Thread *t, Ref ref)
{
    return (Object *)(t->heap_base + ((size_t)ref << REF_SHIFT));
}

/* -1 for null, which leaf_span then refuses. */
static inline int32_t leaf_length(const Thread *t, Ref array)
{
    return array ? array_length(leaf_object(t, array)) : -1;
}

/* The first of count elements, each of 1 << shift bytes. NULL if they are not all in the array, or
 * are too many. */
static inline void *leaf_span(const Thread *t, Ref array, int64_t first, int64_t count,
                              unsigned shift)
{
    if (UNLIKELY(!array || first < 0 || (uint64_t)count > (uint64_t)LEAF_MAX_BYTES >> shift ||
                 first + count > array_length(leaf_object(t, array))))
        return NULL;
    return ARRAY_DATA(leaf_object(t, array), char) + (first << shift);
}

/* The address that Unsafe means by a base and an offset, if the range lies in a primitive array;
 * otherwise NULL. */
static inline char *leaf_unsafe_span(const Thread *t, Ref base, int64_t offset, int64_t size)
{
    if (!base || (uint64_t)size > LEAF_MAX_BYTES || offset < ARRAY_DATA_OFFSET)
        return NULL;
    Object *array = leaf_object(t, base);
    const Class *cls = object_class(array);
    if (cls->layout != LAYOUT_PRIMITIVE_ARRAY ||
        offset - ARRAY_DATA_OFFSET > ((int64_t)array_length(array) << cls->element_shift) - size)
        return NULL;
    return (char *)array + offset;
}

/* A number that differs between processors on which leaf_find gives different answers. */
uint64_t leaves_supported(void);

/* The leaf for a method of a JDK class, or NULL. */
const Leaf *leaf_find(const char *class_name, const char *name, const char *descriptor);

#endif
