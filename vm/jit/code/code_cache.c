/* First fit in a bitmap, so that freed neighbours merge and the code stays in the fewest pages. */
#include "jit/code/code_cache.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/bitmap.h"
#include "jit/code/machine_frame.h"
#include "os/lock.h"
#include "os/twin.h"

enum { GRANULE_BYTES = 64, GRANULES = CODE_CACHE_BYTES / GRANULE_BYTES };

static struct {
    pthread_mutex_t lock;
    Twin views;
    _Atomic size_t used;
    _Atomic bool is_full;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

static uint64_t taken[GRANULES / BITMAP_WORD_BITS];

bool code_cache_init(void)
{
    return twin_open(&cache.views, CODE_CACHE_BYTES, PROT_READ | PROT_EXEC, NULL) &&
           twin_reach(&cache.views, 1);
}

static size_t granules_of(const Compiled *code)
{
    return align_up(CODE_HEADER_BYTES + code->code_bytes, GRANULE_BYTES) / GRANULE_BYTES;
}

/* GRANULES if there is none. */
static size_t find_gap(size_t count)
{
    for (size_t start = 0, end = 0;
         (start = bitmap_find(taken, end, GRANULES, false)) + count <= GRANULES;)
        if ((end = bitmap_find(taken, start, start + count, true)) >= start + count)
            return start;
    return GRANULES;
}

bool code_cache_add(Compiled *code, const uint8_t *bytes)
{
    size_t count = granules_of(code);
    lock_acquire(&cache.lock);
    size_t start = find_gap(count);
    bool fits = start < GRANULES && twin_reach(&cache.views, (start + count) * GRANULE_BYTES);
    if (fits)
        bitmap_fill(taken, start, start + count, true);
    else
        cache.is_full = true;
    lock_release(&cache.lock);
    if (!fits)
        return false;
    cache.used += count * GRANULE_BYTES;
    char *block = cache.views.writable + start * GRANULE_BYTES;
    *(Compiled **)block = code;
    memcpy(block + CODE_HEADER_BYTES, bytes, code->code_bytes);
    char *entry = (char *)cache.views.view + start * GRANULE_BYTES + CODE_HEADER_BYTES;
    __builtin___clear_cache(entry, entry + code->code_bytes);
    code->entry = (const uint8_t *)entry;
    return true;
}

void code_cache_remove(const Compiled *code)
{
    size_t count = granules_of(code);
    cache.used -= count * GRANULE_BYTES;
    lock_acquire(&cache.lock);
    size_t start = (size_t)((const char *)code->entry - cache.views.view) / GRANULE_BYTES;
    bitmap_fill(taken, start, start + count, false);
    cache.is_full = false;
    lock_release(&cache.lock);
}

void code_cache_give_back_pages(void)
{
    lock_acquire(&cache.lock);
    size_t limit = cache.views.size / GRANULE_BYTES;
    for (size_t start = 0, end = 0; (start = bitmap_find(taken, end, limit, false)) < limit;) {
        end = bitmap_find(taken, start, limit, true);
        size_t first = align_up(start * GRANULE_BYTES, PAGE_BYTES);
        size_t last = end * GRANULE_BYTES / PAGE_BYTES * PAGE_BYTES;
        if (first < last)
            madvise(cache.views.writable + first, last - first, MADV_REMOVE);
    }
    lock_release(&cache.lock);
}

bool code_cache_contains(uintptr_t address)
{
    return address - (uintptr_t)cache.views.view < cache.views.capacity;
}

bool code_cache_is_full(void)
{
    return cache.is_full;
}

bool code_cache_is_crowded(void)
{
    return cache.is_full || cache.used > CODE_CACHE_BYTES / 4 * 3;
}

bool code_cache_is_within_share(size_t held_bytes)
{
    return !code_cache_is_crowded() ||
           (!cache.is_full && held_bytes < (CODE_CACHE_BYTES - cache.used) / 8);
}

size_t code_cache_used(void)
{
    return cache.used;
}
