/* The message schedule is a ring of four vectors, each with the words of four rounds. */
#include "jdk/leaves/sha.h"

#include <immintrin.h>

#include "jdk/leaves/x86_64/block.h"

#define WITH_SHA __attribute__((target("sha,sse4.1")))

enum { RING = 4, SHA1_STEPS = 20, SHA256_STEPS = 16, REVERSE_WORDS = 0x1b };

/* The instruction takes the choice of function as an immediate. */
WITH_SHA static inline VectorBlock sha1_rounds(VectorBlock abcd, VectorBlock words, int step)
{
    switch (step / 5) {
    case 0:
        return _mm_sha1rnds4_epu32(abcd, words, 0);
    case 1:
        return _mm_sha1rnds4_epu32(abcd, words, 1);
    case 2:
        return _mm_sha1rnds4_epu32(abcd, words, 2);
    default:
        return _mm_sha1rnds4_epu32(abcd, words, 3);
    }
}

WITH_SHA void sha1_compress(uint32_t *state, const uint8_t *block)
{
    VectorBlock start = _mm_shuffle_epi32(block_load(state), REVERSE_WORDS);
    VectorBlock e = _mm_set_epi32((int)state[4], 0, 0, 0);
    VectorBlock abcd = start;
    VectorBlock previous = start;
    VectorBlock w[RING];
#pragma GCC unroll 20
    for (int i = 0; i < SHA1_STEPS; i++) {
        if (i < RING) {
            w[i] = _mm_shuffle_epi8(block_load(block + i * BLOCK_BYTES), BLOCK_REVERSE);
        } else {
            VectorBlock mixed =
                _mm_sha1msg1_epu32(w[i % RING], w[(i + 1) % RING]) ^ w[(i + 2) % RING];
            w[i % RING] = _mm_sha1msg2_epu32(mixed, w[(i + 3) % RING]);
        }
        VectorBlock words = i ? _mm_sha1nexte_epu32(previous, w[i % RING]) : _mm_add_epi32(e, w[0]);
        previous = abcd;
        abcd = sha1_rounds(abcd, words, i);
    }
    block_store(state, _mm_shuffle_epi32(_mm_add_epi32(abcd, start), REVERSE_WORDS));
    state[4] = _mm_extract_epi32(_mm_sha1nexte_epu32(previous, e), 3);
}

WITH_SHA void sha256_compress(uint32_t *state, const uint8_t *block,
                              const uint32_t *round_constants)
{
    VectorBlock dcba = _mm_shuffle_epi32(block_load(state), REVERSE_WORDS);
    VectorBlock hgfe = _mm_shuffle_epi32(block_load(state + 4), REVERSE_WORDS);
    VectorBlock abef = _mm_unpackhi_epi64(hgfe, dcba);
    VectorBlock cdgh = _mm_unpacklo_epi64(hgfe, dcba);
    VectorBlock w[RING];
#pragma GCC unroll 16
    for (int i = 0; i < SHA256_STEPS; i++) {
        if (i < RING) {
            w[i] = _mm_shuffle_epi8(block_load(block + i * BLOCK_BYTES), BLOCK_SWAP_WORDS);
        } else {
            VectorBlock newest = w[(i + 3) % RING];
            VectorBlock mixed = _mm_add_epi32(_mm_sha256msg1_epu32(w[i % RING], w[(i + 1) % RING]),
                                              _mm_alignr_epi8(newest, w[(i + 2) % RING], 4));
            w[i % RING] = _mm_sha256msg2_epu32(mixed, newest);
        }
        VectorBlock words = _mm_add_epi32(w[i % RING], block_load(round_constants + 4 * i));
        cdgh = _mm_sha256rnds2_epu32(cdgh, abef, words);
        abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_srli_si128(words, 8));
    }
    dcba = _mm_add_epi32(dcba, _mm_unpackhi_epi64(cdgh, abef));
    hgfe = _mm_add_epi32(hgfe, _mm_unpacklo_epi64(cdgh, abef));
    block_store(state, _mm_shuffle_epi32(dcba, REVERSE_WORDS));
    block_store(state + 4, _mm_shuffle_epi32(hgfe, REVERSE_WORDS));
}
