#include "jit/ir/arena.h"

#include <sys/mman.h>

#include "os/allowance.h"

#define ARENA_BYTES ((size_t)2 << 30)

/* What stays resident from one compilation to the next, and is committed at a time. */
enum { KEPT_BYTES = 4 << 20 };

bool arena_open(Arena *arena)
{
    *arena = (Arena){0};
    return sparse_map(&arena->range, allowance_reservation(ARENA_BYTES));
}

void arena_close(Arena *arena)
{
    sparse_unmap(&arena->range);
}

void arena_commit(Arena *arena, size_t more)
{
    size_t needed = align_up(arena->used + more, KEPT_BYTES);
    if (more > arena->range.size - arena->used ||
        !sparse_commit(&arena->range, arena->range.start, needed))
        invariants_give_up();
    arena->committed = needed;
}

void arena_reset(Arena *arena)
{
    char *start = arena->range.start;
    memset(start, 0, arena->used < KEPT_BYTES ? arena->used : KEPT_BYTES);
    if (arena->committed > KEPT_BYTES) {
        madvise(start + KEPT_BYTES, arena->committed - KEPT_BYTES, MADV_DONTNEED);
        sparse_decommit(&arena->range, start + KEPT_BYTES, arena->committed - KEPT_BYTES);
        arena->committed = KEPT_BYTES;
    }
    arena->used = 0;
}

void arena_give_back(const Arena *arena)
{
    madvise(arena->range.start, arena->committed, MADV_DONTNEED);
}
