/* block.h: sixteen bytes in a vector register. */
#ifndef VM_JDK_LEAVES_X86_64_BLOCK_H
#define VM_JDK_LEAVES_X86_64_BLOCK_H

#include <emmintrin.h>

#include "runtime/types.h"

typedef __m128i VectorBlock;

enum { BLOCK_BYTES = sizeof(VectorBlock) };

static inline VectorBlock block_load(const void *from)
{
    return _mm_loadu_si128(from);
}

static inline void block_store(void *to, VectorBlock block)
{
    _mm_storeu_si128(to, block);
}

/* Masks for _mm_shuffle_epi8, which reverse all the bytes, or those of each 32-bit word. */
#define BLOCK_REVERSE _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define BLOCK_SWAP_WORDS _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3)

#endif
