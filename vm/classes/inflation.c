#include "classes/inflation.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "classes/cache.h"
#include "runtime/resources/shelves.h"

/* The class library hands a larger class file to zlib in pieces, which the cache cannot match. */
enum { MAX_BYTES = 1 << 16 };

typedef struct {
    uint32_t input_length;
    Inflation result;
    uint8_t bytes[]; /* The input, then the output. */
} MemoBody;

typedef struct {
    CacheEntry entry;
    Shelf *shelf;
    MemoBody *body; /* On the shelf's cold side. */
} Memo;

static size_t body_size(const Memo *memo)
{
    return memo->entry.size - sizeof *memo;
}

static bool matches(const CacheEntry *entry, const void *query)
{
    const Memo *memo = (const Memo *)entry;
    const Bytes *input = query;
    shelf_read_ahead(memo->shelf, memo->body);
    return !shelf_is_lost(memo->shelf) && memo->body->input_length == input->length &&
           memcmp(memo->body->bytes, input->data, input->length) == 0;
}

static size_t size_of(const CacheEntry *entry)
{
    const MemoBody *body = ((const Memo *)entry)->body;
    return sizeof(Memo) + sizeof *body + body->input_length + body->result.produced;
}

static void destroy(CacheEntry *entry)
{
    Memo *memo = (Memo *)entry;
    shelf_free(memo->shelf, memo->body, body_size(memo));
    shelf_release(memo->shelf);
    free(memo);
}

static const CacheKind memos = {matches, size_of, destroy};

Inflation inflation_recall(Isolate *isolate, Bytes input, uint8_t *output, uint32_t capacity)
{
    Memo *memo =
        input.length <= MAX_BYTES ? (Memo *)cache_take(&memos, cache_hash(0, input), &input) : NULL;
    if (!memo)
        return (Inflation){0};
    const MemoBody *body = memo->body;
    Inflation result = body->result;
    if (result.produced <= capacity)
        memcpy(output, body->bytes + body->input_length, result.produced);
    shelves_use(isolate, memo->shelf, 0);
    cache_release(&memo->entry, true);
    return result;
}

static bool is_class_file(Bytes start)
{
    return start.length >= sizeof(uint32_t) && read_u32(start.data) == CLASSFILE_MAGIC;
}

void inflation_remember(Isolate *isolate, Bytes input, const uint8_t *output, Inflation result)
{
    if (input.length > MAX_BYTES || result.produced > MAX_BYTES ||
        !is_class_file((Bytes){output, result.produced}))
        return;
    Shelf *shelf = shelves_own(isolate);
    Memo *memo = malloc(sizeof *memo);
    MemoBody *body =
        memo ? shelf_alloc(shelf, SIDE_COLD, sizeof *body + input.length + result.produced) : NULL;
    if (!body) {
        free(memo);
        return;
    }
    *body = (MemoBody){input.length, result};
    memcpy(mempcpy(body->bytes, input.data, input.length), output, result.produced);
    *memo = (Memo){{.kind = &memos, .hash = cache_hash(0, input)}, shelf_retain(shelf), body};
    if (cache_add(&memo->entry, &input))
        cache_release(&memo->entry, true);
    else
        destroy(&memo->entry);
}

void inflation_remember_whole(Isolate *isolate, Bytes input, Bytes start)
{
    uint8_t *output = input.length <= MAX_BYTES && is_class_file(start) ? malloc(MAX_BYTES) : NULL;
    z_stream z = {(Bytef *)input.data, input.length, .next_out = output, .avail_out = MAX_BYTES};
    if (output && inflateInit2(&z, -MAX_WBITS) == Z_OK) {
        if (inflate(&z, Z_FINISH) == Z_STREAM_END)
            inflation_remember(isolate, input, output, (Inflation){z.total_in, z.total_out});
        inflateEnd(&z);
    }
    free(output);
}
