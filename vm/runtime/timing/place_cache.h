/* place_cache.h: remembers numbers by a class or method and two more numbers.
 *
 * It is direct-mapped, and grows to a bound. So it may forget anything at any time. */
#ifndef VM_RUNTIME_TIMING_PLACE_CACHE_H
#define VM_RUNTIME_TIMING_PLACE_CACHE_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const void *subject;
    uint32_t position;
    uint32_t context;
} PlaceKey;

typedef struct PlaceSlot PlaceSlot;

/* All zero is empty. */
typedef struct {
    PlaceSlot *slots;
    unsigned slot_bits;
    size_t misses; /* Since it last grew. */
} PlaceCache;

/* 0 if it is not known. */
uint64_t place_cache_find(const PlaceCache *cache, PlaceKey key);

/* Returns value. */
uint64_t place_cache_put(PlaceCache *cache, PlaceKey key, uint64_t value);

/* Leaves it empty. */
void place_cache_free(PlaceCache *cache);

#endif
