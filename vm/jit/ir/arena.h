/* arena.h: the memory of one compilation, and the lists and sets that live in it.
 *
 * An arena reserves far more address space than the limits on a method let it use. Allocation never
 * returns a failure: if the system refuses memory, the step is abandoned; see invariant.h. */
#ifndef VM_JIT_IR_ARENA_H
#define VM_JIT_IR_ARENA_H

#include <string.h>

#include "jit/ir/invariant.h"
#include "os/sparse.h"
#include "runtime/types.h"

typedef struct {
    Sparse range;
    size_t committed;
    size_t used;
} Arena;

bool arena_open(Arena *arena);
void arena_close(Arena *arena);

/* Frees everything in it. */
void arena_reset(Arena *arena);

/* Frees the pages that a reset arena keeps for its next use. */
void arena_give_back(const Arena *arena);

void arena_commit(Arena *arena, size_t more);

/* Zeroed. */
static inline void *arena_alloc(Arena *arena, size_t size)
{
    if (size > arena->committed - arena->used)
        arena_commit(arena, size);
    void *memory = arena->range.start + arena->used;
    arena->used += align_up(size, sizeof(void *));
    return memory;
}

static inline void *arena_copy(Arena *arena, const void *data, size_t size)
{
    return size ? memcpy(arena_alloc(arena, size), data, size) : arena_alloc(arena, 0);
}

#define NEW(arena, type, count) ((type *)arena_alloc(arena, (count) * sizeof(type)))

/* A growing array, which starts zeroed. */
#define LIST_OF(type)      \
    struct {               \
        type *items;       \
        uint32_t count;    \
        uint32_t capacity; \
    }

static inline void *arena_grow(Arena *arena, const void *items, uint32_t *capacity, size_t size)
{
    void *grown = arena_alloc(arena, (2 * *capacity + 2) * size);
    if (items)
        memcpy(grown, items, *capacity * size);
    *capacity = 2 * *capacity + 2;
    return grown;
}

#define APPEND(arena, list, ...)                                                         \
    do {                                                                                 \
        if ((list).count == (list).capacity)                                             \
            (list).items =                                                               \
                arena_grow(arena, (list).items, &(list).capacity, sizeof *(list).items); \
        (list).items[(list).count] = (__VA_ARGS__);                                      \
        (list).count++;                                                                  \
    } while (0)

/* Sets of small numbers. */
typedef uint64_t Bits;

static inline size_t bits_words(size_t count)
{
    return count / 64 + 1;
}

static inline bool bits_has(const Bits *bits, size_t index)
{
    return bits[index / 64] >> index % 64 & 1;
}

static inline void bits_add(Bits *bits, size_t index)
{
    bits[index / 64] |= UINT64_C(1) << index % 64;
}

static inline void bits_remove(Bits *bits, size_t index)
{
    bits[index / 64] &= ~(UINT64_C(1) << index % 64);
}

/* Says whether that added anything. */
static inline bool bits_add_all(Bits *bits, const Bits *more, size_t words)
{
    Bits added = 0;
    for (size_t i = 0; i < words; i++) {
        added |= more[i] & ~bits[i];
        bits[i] |= more[i];
    }
    return added != 0;
}

/* The first member from index on. If there is none, a number past the last word. */
static inline size_t bits_next(const Bits *bits, size_t words, size_t index)
{
    for (; index / 64 < words; index = index / 64 * 64 + 64)
        if (bits[index / 64] >> index % 64)
            return index + (size_t)__builtin_ctzll(bits[index / 64] >> index % 64);
    return index;
}

#define EACH_BIT(index, bits, words) \
    for (size_t index = 0; ((index) = bits_next(bits, words, index)) / 64 < (words); (index)++)

#endif
