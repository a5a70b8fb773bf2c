/* hash.h: FNV-1a, for tables of names. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#define HASH_START UINT32_C(2166136261)

static inline uint32_t hash_step(uint32_t hash, uint32_t unit)
{
    return (hash ^ unit) * UINT32_C(16777619);
}

static inline uint32_t hash_bytes(uint32_t hash, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = hash_step(hash, (uint8_t)text[i]);
    return hash;
}

static inline uint32_t hash_text(uint32_t hash, const char *text)
{
    while (*text)
        hash = hash_step(hash, (uint8_t)*text++);
    return hash;
}

#endif
