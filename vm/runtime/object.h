/* object.h: the layout of objects, and access to their fields.
 *
 * An Object pointer is valid only until the next thing that may collect; see handle.h. Nothing
 * here collects or throws. */
#ifndef VM_RUNTIME_OBJECT_H
#define VM_RUNTIME_OBJECT_H

#include "runtime/class.h"
#include "runtime/thread.h"

struct Object {
    uint32_t class_id;
    _Atomic uint32_t mark;
};

/* The mark word: two lock bits (see monitor.c), the collector's age, and the identity hash. */
enum {
    MARK_LOCKED = 1 << 0,
    MARK_CONTENDED = 1 << 1,
    MARK_AGE_SHIFT = 2,
    MARK_AGE_MASK = 3 << MARK_AGE_SHIFT,
    MARK_HASH_SHIFT = 4,
};

enum {
    OBJECT_ALIGNMENT = 8,
    REF_SHIFT = 3,
    ARRAY_LENGTH_OFFSET = 8,
    ARRAY_DATA_OFFSET = 16,
    CARD_SHIFT = 9,
    CARD_DIRTY = 1,
};

/* A primitive field, as an lvalue. */
#define FIELD(object, type, offset) (*(type *)((char *)(object) + (offset)))
#define ARRAY_DATA(array, type) ((type *)((char *)(array) + ARRAY_DATA_OFFSET))

static inline const Class *object_class(const Object *object)
{
    return class_table[object->class_id];
}

static inline bool object_is_instance(const Object *object, const Class *cls)
{
    return class_is_subtype(object_class(object), cls);
}

static inline int32_t array_length(const Object *array)
{
    return FIELD(array, const int32_t, ARRAY_LENGTH_OFFSET);
}

static inline Object *ref_decode(const Thread *t, Ref ref)
{
    return ref ? (Object *)(t->heap_base + ((size_t)ref << REF_SHIFT)) : NULL;
}

static inline Ref ref_encode(const Thread *t, const void *object)
{
    return object ? (Ref)(((const char *)object - t->heap_base) >> REF_SHIFT) : 0;
}

/* The write barrier. Must follow every store of a reference into the heap, before any poll. It
 * tests first, since a cache line of cards covers 32 KiB, which several threads may be writing to.
 */
RACES static inline void ref_stored(const Thread *t, const Ref *slot)
{
    uint8_t *card = &t->cards[((const char *)slot - t->heap_base) >> CARD_SHIFT];
    if (*card != CARD_DIRTY)
        *card = CARD_DIRTY;
}

/* The load acquires and the store releases, so a thread may read without a lock an object that
 * another thread has just made. */
static inline Object *ref_load(const Thread *t, const Ref *slot)
{
    return ref_decode(t, __atomic_load_n(slot, __ATOMIC_ACQUIRE));
}

static inline void ref_store(const Thread *t, Ref *slot, const void *value)
{
    __atomic_store_n(slot, ref_encode(t, value), __ATOMIC_RELEASE);
    ref_stored(t, slot);
}

/* Stores value if the slot is null, and returns whichever object the slot then holds. */
static inline Object *ref_publish(const Thread *t, Ref *slot, Object *value)
{
    Ref seen = __sync_val_compare_and_swap(slot, 0, ref_encode(t, value));
    ref_stored(t, slot);
    return seen ? ref_decode(t, seen) : value;
}

static inline Object *object_get_ref(const Thread *t, const Object *object, size_t offset)
{
    return ref_load(t, &FIELD(object, const Ref, offset));
}

static inline void object_set_ref(const Thread *t, Object *object, size_t offset,
                                  const Object *value)
{
    ref_store(t, &FIELD(object, Ref, offset), value);
}

/* Neither checks the index or the element's type. */
static inline Object *array_get(const Thread *t, const Object *array, size_t index)
{
    return ref_load(t, &ARRAY_DATA(array, const Ref)[index]);
}

static inline void array_set(const Thread *t, Object *array, size_t index, const Object *value)
{
    ref_store(t, &ARRAY_DATA(array, Ref)[index], value);
}

int32_t object_identity_hash(Thread *t, Object *object);

#endif
