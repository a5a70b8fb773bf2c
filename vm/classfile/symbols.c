/* Each symbol is preceded by the offset of the next one in its bucket, which is not aligned. */
#include "classfile/symbols.h"

#include <string.h>

enum { BLOCK_BYTES = 16 * 1024 };

static uint64_t mix(uint64_t hash, const char *text)
{
    uint64_t word = 0;
    memcpy(&word, text, sizeof word);
    return (hash ^ hash >> 32 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
}

/* Takes eight bytes at a time, since all the text of every JDK class passes through here. */
static uint32_t bucket_of(const char *text, size_t length)
{
    uint64_t hash = length;
    if (length < sizeof hash) {
        for (size_t i = 0; i < length; i++)
            hash = hash << 8 | (uint8_t)text[i];
        hash = mix(0, (const char *)&hash);
    } else {
        for (size_t i = 0; i < length - sizeof hash; i += sizeof hash)
            hash = mix(hash, text + i);
        hash = mix(hash, text + length - sizeof hash);
    }
    return (uint32_t)(hash >> (64 - SYMBOL_BUCKET_BITS));
}

static bool reserve(Symbols *symbols, size_t size)
{
    if (size <= symbols->end - symbols->next)
        return true;
    size = size > BLOCK_BYTES ? size : BLOCK_BYTES;
    const char *block = space_alloc(symbols->space, size);
    if (!block)
        return false;
    if (!symbols->base) {
        symbols->base = block;
        symbols->writable_base = space_writable(block);
    }
    symbols->next = (uint32_t)(block - symbols->base);
    symbols->end = symbols->next + (uint32_t)size;
    return true;
}

uint32_t symbols_intern(Symbols *symbols, const char *text, size_t length)
{
    uint32_t *bucket = &symbols->buckets[bucket_of(text, length)];
    for (uint32_t symbol = *bucket; symbol;) {
        const char *known = symbols->writable_base + symbol;
        if (strncmp(known, text, length) == 0 && strlen(known) == length)
            return symbol;
        memcpy(&symbol, known - sizeof symbol, sizeof symbol);
    }
    if (!reserve(symbols, sizeof *bucket + length + 1))
        return 0;
    memcpy(mempcpy(symbols->writable_base + symbols->next, bucket, sizeof *bucket), text, length);
    *bucket = symbols->next + (uint32_t)sizeof *bucket;
    symbols->next = *bucket + (uint32_t)length + 1;
    return *bucket;
}
