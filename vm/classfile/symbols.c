/* Symbols fill a chain of blocks. Each block starts with the offset of the next, and each symbol is
 * preceded by the offset of the next in its bucket. Those are not aligned. */
#include "classfile/symbols.h"

#include <pthread.h>
#include <string.h>

#include "base/hash.h"
#include "os/lock.h"
#include "os/space.h"

enum {
    BUCKET_BITS = 15,
    LINK_BYTES = sizeof(uint32_t),
    OVERHEAD_BYTES = LINK_BYTES + 1,
    BLOCK_BYTES = 1 << 20,
    /* What a block is sure to hold, even if the longest symbol just fails to fit at its end. */
    BLOCK_ROOM = BLOCK_BYTES - LINK_BYTES - (UINT16_MAX + OVERHEAD_BYTES),
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    const char *base; /* The first block. */
    char *writable;
    uint32_t block; /* The one that is being filled. */
    uint32_t block_used;
    uint32_t last_block;
    size_t unpromised; /* Room that symbols_reserve has yet to give out. */
    size_t unused;
    uint32_t buckets[1 << BUCKET_BITS];
} symbols;

static uint32_t bucket_of(const char *text, size_t length)
{
    return (uint32_t)(hash_words(text, length) >> (64 - BUCKET_BITS));
}

static uint32_t read_link(uint32_t offset)
{
    uint32_t link = 0;
    memcpy(&link, symbols.writable + offset, LINK_BYTES);
    return link;
}

static bool add_block(void)
{
    const char *block = space_alloc(space_method_area(), BLOCK_BYTES);
    if (!block)
        return false;
    if (!symbols.base) {
        symbols.base = block;
        symbols.writable = space_writable(block);
        symbols.block_used = LINK_BYTES;
    }
    uint32_t offset = (uint32_t)(block - symbols.base);
    memcpy(symbols.writable + symbols.last_block, &offset, LINK_BYTES);
    symbols.last_block = offset;
    symbols.unpromised += BLOCK_ROOM;
    symbols.unused += BLOCK_BYTES;
    return true;
}

bool symbols_reserve(size_t count, size_t length)
{
    size_t size = count * OVERHEAD_BYTES + length;
    lock_acquire(&lock);
    while (symbols.unpromised <= size && add_block())
        continue;
    bool has_room = symbols.unpromised > size;
    if (has_room)
        symbols.unpromised -= size;
    lock_release(&lock);
    return has_room;
}

const char *symbols_base(void)
{
    return symbols.base;
}

static uint32_t find_or_add(const char *text, size_t length)
{
    uint32_t *bucket = &symbols.buckets[bucket_of(text, length)];
    for (uint32_t symbol = *bucket; symbol; symbol = read_link(symbol - LINK_BYTES)) {
        const char *known = symbols.writable + symbol;
        if (strncmp(known, text, length) == 0 && strlen(known) == length)
            return symbol;
    }
    uint32_t size = (uint32_t)length + OVERHEAD_BYTES;
    if (symbols.block_used + size > BLOCK_BYTES) {
        symbols.block = read_link(symbols.block);
        symbols.block_used = LINK_BYTES;
    }
    uint32_t start = symbols.block + symbols.block_used;
    memcpy(mempcpy(symbols.writable + start, bucket, LINK_BYTES), text, length);
    symbols.block_used += size;
    symbols.unused -= size;
    return *bucket = start + LINK_BYTES;
}

uint32_t symbols_intern(const char *text, uint16_t length)
{
    lock_acquire(&lock);
    uint32_t symbol = find_or_add(text, length);
    lock_release(&lock);
    return symbol;
}

size_t symbols_unused_bytes(void)
{
    lock_acquire(&lock);
    size_t unused = symbols.unused;
    lock_release(&lock);
    return unused;
}
