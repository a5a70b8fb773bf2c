#include "jdk/leaves/crc.h"

#include <immintrin.h>
#include <string.h>
#include <zlib.h>

#include "jdk/leaves/cpu.h"
#include "jdk/leaves/x86_64/block.h"

enum { LANES = 4, STRIDE = LANES * BLOCK_BYTES };

/* For a distance of d bits: x^(d - 32) and x^(d + 32) modulo the polynomial, reflected in 33 bits.
 */
#define ACROSS_STRIDE _mm_set_epi64x(0x1c6e41596, 0x154442bd4)
#define ACROSS_BLOCK _mm_set_epi64x(0x0ccaa009e, 0x1751997d0)

/* Moves a block forward by a distance: the result, at the later position, adds the same to the
 * remainder as the block does at its own. */
__attribute__((target("pclmul"))) static inline VectorBlock fold(VectorBlock block,
                                                                 VectorBlock distance)
{
    return _mm_clmulepi64_si128(block, distance, 0x00) ^
           _mm_clmulepi64_si128(block, distance, 0x11);
}

/* Folds whole strides into one block (Gopal et al., 2009), and leaves that last block to zlib. */
__attribute__((target("pclmul"))) static uint32_t crc_of_strides(uint32_t sum, const uint8_t *data,
                                                                 size_t size)
{
    VectorBlock lanes[LANES];
    memcpy(lanes, data, sizeof lanes);
    lanes[0] ^= _mm_cvtsi32_si128((int)~sum);
    for (size_t at = STRIDE; at < size; at += STRIDE) {
#pragma GCC unroll 4
        for (int i = 0; i < LANES; i++)
            lanes[i] = fold(lanes[i], ACROSS_STRIDE) ^ block_load(data + at + i * BLOCK_BYTES);
    }
    VectorBlock rest = lanes[0];
#pragma GCC unroll 4
    for (int i = 1; i < LANES; i++)
        rest = fold(rest, ACROSS_BLOCK) ^ lanes[i];
    return crc32(UINT32_MAX, (const Bytef *)&rest, sizeof rest);
}

uint32_t crc_ieee(uint32_t sum, const uint8_t *data, size_t size)
{
    size_t whole = size >= STRIDE && cpu_has_carryless_multiply() ? size - size % STRIDE : 0;
    if (whole)
        sum = crc_of_strides(sum, data, whole);
    return crc32_z(sum, data + whole, size - whole);
}

__attribute__((target("sse4.2"))) uint32_t crc_castagnoli(uint32_t sum, const uint8_t *data,
                                                          size_t size)
{
    uint64_t wide = sum;
    for (uint64_t word; size >= sizeof word; data += sizeof word, size -= sizeof word) {
        memcpy(&word, data, sizeof word);
        wide = _mm_crc32_u64(wide, word);
    }
    while (size--)
        wide = _mm_crc32_u8((uint32_t)wide, *data++);
    return (uint32_t)wide;
}
