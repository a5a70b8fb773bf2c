/* scan.h: loops over arrays, a block at a time.
 *
 * They are inlined because most arrays are short. To save a loop over the tail, they read up to 32
 * bytes past the end, so they are only for the heap, where such bytes always exist. A search
 * returns an index, or count if it finds nothing. */
#ifndef VM_JDK_LEAVES_X86_64_SCAN_H
#define VM_JDK_LEAVES_X86_64_SCAN_H

#include <string.h>

#include "jdk/leaves/x86_64/block.h"

enum { BLOCK_CHARS = BLOCK_BYTES / sizeof(uint16_t), BLOCK_MASK = 0xffff };

static inline size_t scan_at_most(size_t index, size_t count)
{
    return index < count ? index : count;
}

static inline size_t scan_mismatch(const void *a, const void *b, size_t count)
{
    for (size_t i = 0; i < count; i += BLOCK_BYTES) {
        VectorBlock same =
            _mm_cmpeq_epi8(block_load((const char *)a + i), block_load((const char *)b + i));
        unsigned differing = (unsigned)_mm_movemask_epi8(same) ^ BLOCK_MASK;
        if (differing)
            return scan_at_most(i + __builtin_ctz(differing), count);
    }
    return count;
}

static inline size_t scan_negative(const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i += BLOCK_BYTES) {
        unsigned found = _mm_movemask_epi8(block_load(bytes + i));
        if (found)
            return scan_at_most(i + __builtin_ctz(found), count);
    }
    return count;
}

/* The first char that has any of these bits. */
static inline size_t scan_bits(const uint16_t *chars, size_t count, uint16_t bits)
{
    for (size_t i = 0; i < count; i += BLOCK_CHARS) {
        VectorBlock masked = block_load(chars + i) & _mm_set1_epi16((short)bits);
        unsigned found =
            (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi16(masked, (VectorBlock){0})) ^ BLOCK_MASK;
        if (found)
            return scan_at_most(i + __builtin_ctz(found) / sizeof *chars, count);
    }
    return count;
}

/* One bit for each element of a block that equals value, at its first byte. shift is 0 or 1. */
static inline unsigned scan_matches(const void *block, uint16_t value, unsigned shift)
{
    if (shift)
        return _mm_movemask_epi8(_mm_cmpeq_epi16(block_load(block), _mm_set1_epi16((short)value))) &
               0x5555;
    return _mm_movemask_epi8(_mm_cmpeq_epi8(block_load(block), _mm_set1_epi8((char)value)));
}

static inline size_t scan_find(const void *elements, size_t count, uint16_t value, unsigned shift)
{
    for (size_t at = 0; at < count << shift; at += BLOCK_BYTES) {
        unsigned found = scan_matches((const char *)elements + at, value, shift);
        if (found)
            return scan_at_most((at + __builtin_ctz(found)) >> shift, count);
    }
    return count;
}

/* The two conversions need arrays that do not overlap. Their last step may repeat some elements. */
static inline void scan_widen(uint16_t *to, const uint8_t *from, size_t count)
{
    if (count < BLOCK_CHARS) {
        for (size_t i = 0; i < count; i++)
            to[i] = from[i];
        return;
    }
    size_t last = count - BLOCK_CHARS;
    for (size_t i = 0; i < last; i += BLOCK_CHARS)
        block_store(to + i, _mm_unpacklo_epi8(_mm_loadu_si64(from + i), (VectorBlock){0}));
    block_store(to + last, _mm_unpacklo_epi8(_mm_loadu_si64(from + last), (VectorBlock){0}));
}

/* Every char must fit in a byte. */
static inline void scan_narrow(uint8_t *to, const uint16_t *from, size_t count)
{
    if (count < BLOCK_CHARS) {
        for (size_t i = 0; i < count; i++)
            to[i] = (uint8_t)from[i];
        return;
    }
    size_t last = count - BLOCK_CHARS;
    for (size_t i = 0; i < last; i += BLOCK_CHARS)
        _mm_storeu_si64(to + i, _mm_packus_epi16(block_load(from + i), (VectorBlock){0}));
    _mm_storeu_si64(to + last, _mm_packus_epi16(block_load(from + last), (VectorBlock){0}));
}

enum { SCAN_SHORT_BYTES = 4 * BLOCK_BYTES };

static inline bool scan_equal(const void *a, const void *b, size_t size)
{
    return size <= SCAN_SHORT_BYTES ? scan_mismatch(a, b, size) == size : memcmp(a, b, size) == 0;
}

#define SCAN_MOVE_ENDS(type, to, from, size)                       \
    do {                                                           \
        type head, tail;                                           \
        memcpy(&head, from, sizeof head);                          \
        memcpy(&tail, (from) + (size) - sizeof tail, sizeof tail); \
        memcpy(to, &head, sizeof head);                            \
        memcpy((to) + (size) - sizeof tail, &tail, sizeof tail);   \
    } while (0)

/* A memmove of up to SCAN_SHORT_BYTES, which never splits an element between two stores. */
static inline void scan_move_short(char *to, const char *from, size_t size)
{
    if (size > 2 * BLOCK_BYTES) {
        VectorBlock second = block_load(from + BLOCK_BYTES);
        VectorBlock third = block_load(from + size - 2 * BLOCK_BYTES);
        SCAN_MOVE_ENDS(VectorBlock, to, from, size);
        block_store(to + BLOCK_BYTES, second);
        block_store(to + size - 2 * BLOCK_BYTES, third);
    } else if (size >= BLOCK_BYTES) {
        SCAN_MOVE_ENDS(VectorBlock, to, from, size);
    } else if (size >= sizeof(uint64_t)) {
        SCAN_MOVE_ENDS(uint64_t, to, from, size);
    } else if (size >= sizeof(uint32_t)) {
        SCAN_MOVE_ENDS(uint32_t, to, from, size);
    } else if (size >= sizeof(uint16_t)) {
        SCAN_MOVE_ENDS(uint16_t, to, from, size);
    } else if (size) {
        *to = *from;
    }
}

/* Repeats the elements of which pattern is made, over a whole number of them. */
static inline void scan_fill(char *to, size_t size, uint64_t pattern)
{
    if (size >= BLOCK_BYTES) {
        VectorBlock block = _mm_set1_epi64x((int64_t)pattern);
        for (size_t at = 0; at < size - BLOCK_BYTES; at += BLOCK_BYTES)
            block_store(to + at, block);
        block_store(to + size - BLOCK_BYTES, block);
    } else {
        scan_move_short(to, (const char *)(uint64_t[]){pattern, pattern}, size);
    }
}

#endif
