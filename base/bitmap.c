#include "base/bitmap.h"

#include <sys/param.h>

void bitmap_fill(uint64_t *words, size_t from, size_t end, bool value)
{
    for (size_t count; from < end; from += count) {
        size_t shift = from % BITMAP_WORD_BITS;
        count = MIN(end - from, BITMAP_WORD_BITS - shift);
        uint64_t bits = UINT64_MAX >> (BITMAP_WORD_BITS - count) << shift;
        uint64_t *word = &words[from / BITMAP_WORD_BITS];
        *word = value ? *word | bits : *word & ~bits;
    }
}

size_t bitmap_find(const uint64_t *words, size_t from, size_t end, bool value)
{
    for (; from < end; from += BITMAP_WORD_BITS - from % BITMAP_WORD_BITS) {
        uint64_t word = words[from / BITMAP_WORD_BITS];
        uint64_t found = (value ? word : ~word) >> from % BITMAP_WORD_BITS;
        if (found)
            return MIN(from + (size_t)__builtin_ctzll(found), end);
    }
    return end;
}
