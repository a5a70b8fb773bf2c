#include "classes/inflation.h"

#include <stdlib.h>
#include <string.h>

#include "classes/cache.h"

/* The class library hands a larger class file to zlib in pieces, which the cache cannot match. */
enum { MAX_BYTES = 1 << 16 };

typedef struct {
    CacheEntry entry;
    uint32_t input_length;
    Inflation result;
    uint8_t bytes[]; /* The input, then the output. */
} Memo;

static bool matches(const CacheEntry *entry, const void *query)
{
    const Memo *memo = (const Memo *)entry;
    const Bytes *input = query;
    return memo->input_length == input->length &&
           memcmp(memo->bytes, input->data, input->length) == 0;
}

static size_t size_of(const CacheEntry *entry)
{
    const Memo *memo = (const Memo *)entry;
    return sizeof *memo + memo->input_length + memo->result.produced;
}

static void destroy(CacheEntry *entry)
{
    free(entry);
}

static const CacheKind memos = {matches, size_of, destroy};

Inflation inflation_recall(Bytes input, uint8_t *output, uint32_t capacity)
{
    Memo *memo =
        input.length <= MAX_BYTES ? (Memo *)cache_take(&memos, cache_hash(0, input), &input) : NULL;
    if (!memo)
        return (Inflation){0};
    Inflation result = memo->result.produced <= capacity ? memo->result : (Inflation){0};
    if (result.produced)
        memcpy(output, memo->bytes + memo->input_length, result.produced);
    cache_release(&memo->entry, true);
    return result;
}

void inflation_remember(Bytes input, const uint8_t *output, Inflation result)
{
    if (input.length > MAX_BYTES || result.produced > MAX_BYTES ||
        result.produced < sizeof(uint32_t) || read_u32(output) != CLASSFILE_MAGIC)
        return;
    Memo *memo = malloc(sizeof *memo + input.length + result.produced);
    if (!memo)
        return;
    *memo = (Memo){{.kind = &memos, .hash = cache_hash(0, input)}, input.length, result};
    memcpy(mempcpy(memo->bytes, input.data, input.length), output, result.produced);
    if (cache_add(&memo->entry, &input))
        cache_release(&memo->entry, true);
    else
        free(memo);
}
