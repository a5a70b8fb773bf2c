/* vector.h: growing an array on malloc. */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

static inline size_t vector_capacity_for(size_t needed)
{
    return needed < 8 ? 8 : needed + needed / 2;
}

static inline bool vector_grow(void *items_address, uint32_t *capacity, size_t needed, size_t size)
{
    size_t grown = vector_capacity_for(needed);
    void *items = grown <= UINT32_MAX ? reallocarray(*(void **)items_address, grown, size) : NULL;
    if (!items)
        return false;
    *(void **)items_address = items;
    *capacity = (uint32_t)grown;
    return true;
}

/* Makes room for needed items. False if out of memory, which leaves the array as it was. */
#define VECTOR_RESERVE(items, capacity, needed) \
    ((needed) <= (capacity) || vector_grow(&(items), &(capacity), needed, sizeof *(items)))

#endif
