/* Symbols lie end to end in a twin of their own, so that the room set aside for more is all at the
 * end. Each is preceded by the offset of the next in its bucket, which is not aligned. */
#include "classfile/symbols.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#include "base/hash.h"
#include "os/allowance.h"
#include "os/lock.h"
#include "os/space.h"
#include "os/twin.h"

/* Address space only. */
#define SYMBOLS_BYTES ((size_t)1 << 30)

enum { BUCKET_BITS = 15, LINK_BYTES = sizeof(uint32_t), OVERHEAD_BYTES = LINK_BYTES + 1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Twin views;
static size_t used;
KEPT static size_t promised;         /* Room that has been set aside, and not yet used. */
KEPT static const uint32_t *buckets; /* In the method area. */

bool symbols_open(void)
{
    return twin_open(&views, allowance_reservation(SYMBOLS_BYTES) / 2, PROT_READ, SYMBOLS_PLACE);
}

bool symbols_start(void)
{
    buckets = space_alloc(space_method_area(), sizeof *buckets << BUCKET_BITS);
    return buckets != NULL;
}

bool symbols_borrow(FilePages saved)
{
    used = saved.size;
    return twin_borrow(&views, saved) && twin_reach(&views, used + promised);
}

MemorySpan symbols_extent(void)
{
    lock_acquire(&lock);
    MemorySpan extent = {views.view, used};
    lock_release(&lock);
    return extent;
}

size_t symbols_borrowed(void)
{
    return views.borrowed;
}

bool symbols_reserve(size_t count, size_t length)
{
    size_t size = count * OVERHEAD_BYTES + length;
    lock_acquire(&lock);
    bool has_room = twin_reach(&views, used + promised + size);
    if (has_room)
        promised += size;
    lock_release(&lock);
    return has_room;
}

const char *symbols_base(void)
{
    return views.view;
}

static const uint32_t *bucket_of(const char *text, size_t length)
{
    return &buckets[hash_words(text, length) >> (64 - BUCKET_BITS)];
}

/* 0 if there is none. */
static uint32_t find(const uint32_t *bucket, const char *text, size_t length)
{
    uint32_t symbol = *bucket;
    while (symbol && (strncmp(views.view + symbol, text, length) != 0 ||
                      strlen(views.view + symbol) != length))
        memcpy(&symbol, views.view + symbol - LINK_BYTES, LINK_BYTES);
    return symbol;
}

static uint32_t add(const uint32_t *bucket, const char *text, size_t length)
{
    uint32_t symbol = (uint32_t)used + LINK_BYTES;
    memcpy(mempcpy(views.writable + used, bucket, LINK_BYTES), text, length);
    used += length + OVERHEAD_BYTES;
    return *WRITABLE(bucket) = symbol;
}

uint32_t symbols_intern(const char *text, uint16_t length)
{
    const uint32_t *bucket = bucket_of(text, length);
    lock_acquire(&lock);
    uint32_t symbol = find(bucket, text, length);
    if (!symbol) {
        symbol = add(bucket, text, length);
        promised -= length + OVERHEAD_BYTES;
    }
    lock_release(&lock);
    return symbol;
}

const char *symbols_literal(const char *literal)
{
    size_t length = strlen(literal);
    const uint32_t *bucket = bucket_of(literal, length);
    lock_acquire(&lock);
    uint32_t symbol = find(bucket, literal, length);
    if (!symbol && twin_reach(&views, used + promised + length + OVERHEAD_BYTES))
        symbol = add(bucket, literal, length);
    lock_release(&lock);
    return symbol ? views.view + symbol : literal;
}
