#include "jit/arena.h"

#include <sys/mman.h>

/* What stays resident from one compilation to the next. */
enum { KEPT_BYTES = 4 << 20 };

bool arena_open(Arena *arena)
{
    void *start = mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    *arena = (Arena){start == MAP_FAILED ? NULL : start, 0};
    return arena->start != NULL;
}

void arena_close(Arena *arena)
{
    if (arena->start)
        munmap(arena->start, ARENA_BYTES);
    arena->start = NULL;
}

void arena_reset(Arena *arena)
{
    memset(arena->start, 0, arena->used < KEPT_BYTES ? arena->used : KEPT_BYTES);
    if (arena->used > KEPT_BYTES)
        madvise(arena->start + KEPT_BYTES, arena->used - KEPT_BYTES, MADV_DONTNEED);
    arena->used = 0;
}
