/* bitmap.h: runs of bits in an array of words, for allocators. The user does the locking. */
#ifndef BASE_BITMAP_H
#define BASE_BITMAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BITMAP_WORD_BITS = 64 };

/* Gives the bits in [from, end) this value. */
void bitmap_fill(uint64_t *words, size_t from, size_t end, bool value);

/* The first bit in [from, end) that has this value; end if there is none. */
size_t bitmap_find(const uint64_t *words, size_t from, size_t end, bool value);

#endif
