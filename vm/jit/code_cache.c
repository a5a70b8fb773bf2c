#include "jit/code_cache.h"

#include <pthread.h>
#include <sys/mman.h>

#include "jit/x86_64/frame.h"

#define CACHE_BYTES ((size_t)256 << 20)

/* Sizes are rounded up to one of eight steps between powers of two. */
enum { STEP_BITS = 3, SMALLEST_BITS = 7, SIZE_CLASSES = 32 << STEP_BITS };

static struct {
    pthread_mutex_t lock;
    uint8_t *writable;
    const uint8_t *runnable;
    size_t top;
    _Atomic size_t used;
    uint8_t *free_blocks[SIZE_CLASSES]; /* Each holds the address of the next. */
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

bool code_cache_init(void)
{
    void *writable = mmap(NULL, CACHE_BYTES, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (writable == MAP_FAILED)
        return false;
    /* With an old size of zero, mremap maps the same pages again. */
    void *runnable = mremap(writable, 0, CACHE_BYTES, MREMAP_MAYMOVE);
    cache.writable = writable;
    cache.runnable = runnable;
    return runnable != MAP_FAILED && mprotect(runnable, CACHE_BYTES, PROT_READ | PROT_EXEC) == 0;
}

typedef struct {
    size_t bytes;
    uint8_t **free_blocks;
} SizeClass;

static SizeClass size_class_of(const Compiled *code)
{
    size_t needed = CODE_HEADER_BYTES + code->code_bytes;
    unsigned power = 63 - (unsigned)__builtin_clzll(needed | 1U << SMALLEST_BITS);
    unsigned shift = power - STEP_BITS;
    size_t bytes = align_up(needed, (size_t)1 << shift);
    return (SizeClass){bytes, &cache.free_blocks[(shift << STEP_BITS) + (bytes >> shift)]};
}

bool code_cache_add(Compiled *code, const uint8_t *bytes)
{
    SizeClass size = size_class_of(code);
    pthread_mutex_lock(&cache.lock);
    uint8_t *block = *size.free_blocks;
    if (block) {
        *size.free_blocks = *(uint8_t **)block;
    } else if (cache.top + size.bytes <= CACHE_BYTES) {
        block = cache.writable + cache.top;
        cache.top += size.bytes;
    }
    pthread_mutex_unlock(&cache.lock);
    if (!block)
        return false;
    cache.used += size.bytes;
    *(Compiled **)block = code;
    memcpy(block + CODE_HEADER_BYTES, bytes, code->code_bytes);
    code->entry = cache.runnable + (block - cache.writable) + CODE_HEADER_BYTES;
    return true;
}

void code_cache_remove(const Compiled *code)
{
    SizeClass size = size_class_of(code);
    uint8_t *block = cache.writable + (code->entry - cache.runnable) - CODE_HEADER_BYTES;
    cache.used -= size.bytes;
    pthread_mutex_lock(&cache.lock);
    *(uint8_t **)block = *size.free_blocks;
    *size.free_blocks = block;
    pthread_mutex_unlock(&cache.lock);
}

size_t code_cache_used(void)
{
    return cache.used;
}
