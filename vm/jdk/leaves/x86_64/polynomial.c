/* Horner's rule waits for a multiplication at every element. With AVX2, each of sixteen lanes takes
 * every sixteenth element instead, and the lanes are weighted at the end. */
#include "jdk/leaves/polynomial.h"

#include <immintrin.h>

#include "jdk/leaves/x86_64/cpu.h"

#define P1 31U
#define P2 (P1 * P1)
#define P3 (P2 * P1)
#define P4 (P2 * P2)
#define P8 (P4 * P4)

enum { LANES = 8, STRIDE = 2 * LANES, MIN_VECTOR_COUNT = 2 * STRIDE };

typedef uint32_t Lanes __attribute__((vector_size(LANES * sizeof(uint32_t))));

__attribute__((target("avx2"))) static inline uint32_t weigh(Lanes first, Lanes second)
{
    Lanes weighted = (first * P8 + second) * (Lanes){P4 * P3, P4 * P2, P4 * P1, P4, P3, P2, P1, 1};
    uint32_t sum = 0;
    for (int i = 0; i < LANES; i++)
        sum += weighted[i];
    return sum;
}

#define WIDEN_LATIN1(p) _mm256_cvtepu8_epi32(_mm_loadu_si64(p))
#define WIDEN_BYTES(p) _mm256_cvtepi8_epi32(_mm_loadu_si64(p))
#define WIDEN_CHARS(p) _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)(p)))
#define WIDEN_INTS(p) _mm256_loadu_si256((const void *)(p))

#define POLYNOMIAL(name, type, widen)                                                              \
    __attribute__((target("avx2"))) static uint32_t strides_of_##name(uint32_t hash,               \
                                                                      const type *p, size_t count) \
    {                                                                                              \
        Lanes first = {0};                                                                         \
        Lanes second = {0, 0, 0, 0, 0, 0, 0, hash};                                                \
        for (size_t i = 0; i < count; i += STRIDE) {                                               \
            first = first * (P8 * P8) + (Lanes)widen(p + i);                                       \
            second = second * (P8 * P8) + (Lanes)widen(p + i + LANES);                             \
        }                                                                                          \
        return weigh(first, second);                                                               \
    }                                                                                              \
                                                                                                   \
    uint32_t polynomial_of_##name(uint32_t hash, const type *elements, size_t count)               \
    {                                                                                              \
        const type *p = elements;                                                                  \
        const type *end = p + count;                                                               \
        if (count >= MIN_VECTOR_COUNT && cpu_has_avx2()) {                                         \
            hash = strides_of_##name(hash, p, count - count % STRIDE);                             \
            p = end - count % STRIDE;                                                              \
        }                                                                                          \
        for (; end - p >= 4; p += 4)                                                               \
            hash = hash * P4 + (p[0] * P3 + p[1] * P2 + p[2] * P1 + p[3]);                         \
        for (; p < end; p++)                                                                       \
            hash = hash * P1 + *p;                                                                 \
        return hash;                                                                               \
    }

POLYNOMIAL(latin1, uint8_t, WIDEN_LATIN1)
POLYNOMIAL(bytes, int8_t, WIDEN_BYTES)
POLYNOMIAL(chars, uint16_t, WIDEN_CHARS)
POLYNOMIAL(ints, int32_t, WIDEN_INTS)
