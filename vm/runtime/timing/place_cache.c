#include "runtime/timing/place_cache.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

enum { FIRST_SLOT_BITS = 5, GROWTH_BITS = 3, MOST_SLOT_BITS = 14 };

struct PlaceSlot {
    PlaceKey key;
    uint64_t value;
};

static PlaceSlot *slot_of(const PlaceCache *cache, PlaceKey key)
{
    uint64_t hash = ((uintptr_t)key.subject + ((uint64_t)key.position << 40)) * HASH_SPREAD;
    return &cache->slots[(hash + key.context) * HASH_SPREAD >> (64 - cache->slot_bits)];
}

uint64_t place_cache_find(const PlaceCache *cache, PlaceKey key)
{
    const PlaceSlot *slot = cache->slots ? slot_of(cache, key) : NULL;
    return slot && memcmp(&slot->key, &key, sizeof key) == 0 ? slot->value : 0;
}

static void grow(PlaceCache *cache)
{
    PlaceCache old = *cache;
    unsigned bits = old.slots ? old.slot_bits + GROWTH_BITS : FIRST_SLOT_BITS;
    PlaceSlot *slots = calloc((size_t)1 << bits, sizeof *slots);
    if (!slots)
        return;
    *cache = (PlaceCache){.slots = slots, .slot_bits = bits};
    for (size_t i = 0; old.slots && i < (size_t)1 << old.slot_bits; i++)
        if (old.slots[i].value)
            *slot_of(cache, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

uint64_t place_cache_put(PlaceCache *cache, PlaceKey key, uint64_t value)
{
    if (++cache->misses >> cache->slot_bits && cache->slot_bits < MOST_SLOT_BITS)
        grow(cache);
    if (cache->slots)
        *slot_of(cache, key) = (PlaceSlot){key, value};
    return value;
}

void place_cache_free(PlaceCache *cache)
{
    free(cache->slots);
    *cache = (PlaceCache){0};
}
