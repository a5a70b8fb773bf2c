/* hash.h: hashes for tables of names: FNV-1a, and a quicker one. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define HASH_START UINT32_C(2166136261)

/* Multiplying by this, 2^64 over the golden ratio, spreads a word's bits into its upper ones. */
#define HASH_SPREAD UINT64_C(0x9e3779b97f4a7c15)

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

static inline uint64_t hash_word(uint64_t hash, const char *bytes)
{
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return (hash ^ hash >> 32 ^ word) * HASH_SPREAD;
}

/* Takes eight bytes at a time. Use the upper bits. */
static inline uint64_t hash_words(const char *text, size_t length)
{
    uint64_t hash = length;
    if (length < sizeof hash) {
        for (size_t i = 0; i < length; i++)
            hash = hash << 8 | (uint8_t)text[i];
        return hash_word(0, (const char *)&hash);
    }
    for (size_t i = 0; i < length - sizeof hash; i += sizeof hash)
        hash = hash_word(hash, text + i);
    return hash_word(hash, text + length - sizeof hash);
}

/* For megabytes: takes four words side by side. A change to any one word changes the result. */
static inline uint64_t hash_long(uint64_t seed, const char *next, size_t left)
{
    uint64_t lanes[] = {seed, 1, 2, 3};
    for (; left >= sizeof lanes; left -= sizeof lanes, next += sizeof lanes) {
#pragma GCC unroll 4
        for (size_t i = 0; i < sizeof lanes / sizeof *lanes; i++)
            lanes[i] = hash_word(lanes[i], next + i * sizeof *lanes);
    }
    uint64_t hash = hash_words(next, left);
    for (size_t i = 0; i < sizeof lanes / sizeof *lanes; i++)
        hash = hash_word(hash, (const char *)&lanes[i]);
    return hash;
}

#endif
