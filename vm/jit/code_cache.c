/* First fit in a bitmap, so that freed neighbours merge and the code stays in the fewest pages. */
#include "jit/code_cache.h"

#include <pthread.h>
#include <sys/mman.h>

#include "jit/x86_64/frame.h"

enum { GRANULE_BYTES = 64, GRANULES = CODE_CACHE_BYTES / GRANULE_BYTES };

static struct {
    pthread_mutex_t lock;
    uint8_t *writable;
    const uint8_t *runnable;
    _Atomic size_t used;
    _Atomic bool is_full;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

static uint64_t taken[GRANULES / 64];

bool code_cache_init(void)
{
    void *writable = mmap(NULL, CODE_CACHE_BYTES, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (writable == MAP_FAILED)
        return false;
    /* With an old size of zero, mremap maps the same pages again. */
    void *runnable = mremap(writable, 0, CODE_CACHE_BYTES, MREMAP_MAYMOVE);
    cache.writable = writable;
    cache.runnable = runnable;
    return runnable != MAP_FAILED &&
           mprotect(runnable, CODE_CACHE_BYTES, PROT_READ | PROT_EXEC) == 0;
}

static size_t granules_of(const Compiled *code)
{
    return align_up(CODE_HEADER_BYTES + code->code_bytes, GRANULE_BYTES) / GRANULE_BYTES;
}

/* The first granule from one on that is taken, or that is not; at least end if none is before. */
static size_t next_granule(size_t from, size_t end, bool is_taken)
{
    for (; from < end; from = from / 64 * 64 + 64) {
        uint64_t found = (is_taken ? taken[from / 64] : ~taken[from / 64]) >> from % 64;
        if (found)
            return from + (size_t)__builtin_ctzll(found);
    }
    return from;
}

/* GRANULES if there is none. */
static size_t find_gap(size_t count)
{
    for (size_t start = 0, end = 0;
         (start = next_granule(end, GRANULES, false)) + count <= GRANULES;)
        if ((end = next_granule(start, start + count, true)) >= start + count)
            return start;
    return GRANULES;
}

static void flip(size_t start, size_t count)
{
    for (size_t i = start; i < start + count; i++)
        taken[i / 64] ^= UINT64_C(1) << i % 64;
}

bool code_cache_add(Compiled *code, const uint8_t *bytes)
{
    size_t count = granules_of(code);
    pthread_mutex_lock(&cache.lock);
    size_t start = find_gap(count);
    if (start < GRANULES)
        flip(start, count);
    else
        cache.is_full = true;
    pthread_mutex_unlock(&cache.lock);
    if (start == GRANULES)
        return false;
    cache.used += count * GRANULE_BYTES;
    uint8_t *block = cache.writable + start * GRANULE_BYTES;
    *(Compiled **)block = code;
    memcpy(block + CODE_HEADER_BYTES, bytes, code->code_bytes);
    code->entry = cache.runnable + start * GRANULE_BYTES + CODE_HEADER_BYTES;
    return true;
}

void code_cache_remove(const Compiled *code)
{
    size_t count = granules_of(code);
    cache.used -= count * GRANULE_BYTES;
    pthread_mutex_lock(&cache.lock);
    flip((size_t)(code->entry - cache.runnable) / GRANULE_BYTES, count);
    cache.is_full = false;
    pthread_mutex_unlock(&cache.lock);
}

bool code_cache_contains(uintptr_t address)
{
    return cache.runnable && address - (uintptr_t)cache.runnable < CODE_CACHE_BYTES;
}

bool code_cache_is_full(void)
{
    return cache.is_full;
}

size_t code_cache_used(void)
{
    return cache.used;
}
