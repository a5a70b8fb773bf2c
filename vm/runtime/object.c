#include "runtime/object.h"

/* Marsaglia's xorshift, cut to the bits that the mark word has room for. */
static uint32_t draw_hash(Thread *t)
{
    uint32_t x = t->hash_seed;
    do {
        x ^= x << 13;
        x ^= x >> 17;
        x ^= x << 5;
    } while (x >> MARK_HASH_SHIFT == 0);
    t->hash_seed = x;
    return x >> MARK_HASH_SHIFT;
}

int32_t object_identity_hash(Thread *t, Object *object)
{
    uint32_t mark = object->mark;
    while (mark >> MARK_HASH_SHIFT == 0) {
        uint32_t hashed = mark | draw_hash(t) << MARK_HASH_SHIFT;
        if (atomic_compare_exchange_weak(&object->mark, &mark, hashed))
            mark = hashed;
    }
    return (int32_t)(mark >> MARK_HASH_SHIFT);
}
