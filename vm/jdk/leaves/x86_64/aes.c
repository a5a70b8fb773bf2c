#include "jdk/leaves/aes.h"

#include <immintrin.h>

#include "jdk/leaves/x86_64/block.h"

#define WITH_AES __attribute__((target("aes,sse4.1")))
#define WITH_CLMUL __attribute__((target("pclmul,sse4.1")))

/* A round takes several cycles, so this many blocks go through it together. */
enum { LANES = 8, GHASH_LANES = 4 };

WITH_AES static inline VectorBlock round_key(AesKey key, unsigned index)
{
    return _mm_shuffle_epi8(block_load(key.words + index * AES_BLOCK_WORDS), BLOCK_SWAP_WORDS);
}

WITH_AES __attribute__((always_inline)) static inline void
encrypt_lanes(AesKey key, VectorBlock *blocks, size_t count)
{
#pragma GCC unroll 8
    for (size_t lane = 0; lane < count; lane++)
        blocks[lane] ^= round_key(key, 0);
    for (unsigned round = 1; round < key.rounds; round++) {
#pragma GCC unroll 8
        for (size_t lane = 0; lane < count; lane++)
            blocks[lane] = _mm_aesenc_si128(blocks[lane], round_key(key, round));
    }
#pragma GCC unroll 8
    for (size_t lane = 0; lane < count; lane++)
        blocks[lane] = _mm_aesenclast_si128(blocks[lane], round_key(key, key.rounds));
}

WITH_AES static inline VectorBlock encrypt_block(AesKey key, VectorBlock block)
{
    encrypt_lanes(key, &block, 1);
    return block;
}

WITH_AES static inline VectorBlock decrypt_block(AesKey key, VectorBlock block)
{
    block ^= round_key(key, 1);
    for (unsigned round = 2; round <= key.rounds; round++)
        block = _mm_aesdec_si128(block, round_key(key, round));
    return _mm_aesdeclast_si128(block, round_key(key, 0));
}

WITH_AES void aes_encrypt(AesKey key, uint8_t *out, const uint8_t *in)
{
    block_store(out, encrypt_block(key, block_load(in)));
}

WITH_AES void aes_decrypt(AesKey key, uint8_t *out, const uint8_t *in)
{
    block_store(out, decrypt_block(key, block_load(in)));
}

WITH_AES static inline VectorBlock big_endian(unsigned __int128 number)
{
    return _mm_shuffle_epi8(_mm_set_epi64x((int64_t)(number >> 64), (int64_t)number),
                            BLOCK_REVERSE);
}

WITH_AES void aes_count(AesKey key, uint8_t *counter, uint8_t *out, const uint8_t *in,
                        size_t blocks)
{
    unsigned __int128 next;
    block_store(&next, _mm_shuffle_epi8(block_load(counter), BLOCK_REVERSE));
    size_t at = 0;
    for (; blocks >= LANES; blocks -= LANES) {
        VectorBlock stream[LANES];
#pragma GCC unroll 8
        for (size_t lane = 0; lane < LANES; lane++)
            stream[lane] = big_endian(next++);
        encrypt_lanes(key, stream, LANES);
#pragma GCC unroll 8
        for (size_t lane = 0; lane < LANES; lane++) {
            block_store(out + at, stream[lane] ^ block_load(in + at));
            at += BLOCK_BYTES;
        }
    }
    for (; blocks; blocks--, at += BLOCK_BYTES)
        block_store(out + at, encrypt_block(key, big_endian(next++)) ^ block_load(in + at));
    block_store(counter, big_endian(next));
}

WITH_AES void aes_chain_encrypt(AesKey key, uint8_t *chain, uint8_t *out, const uint8_t *in,
                                size_t blocks)
{
    VectorBlock previous = block_load(chain);
    for (size_t at = 0; at < blocks * BLOCK_BYTES; at += BLOCK_BYTES) {
        previous = encrypt_block(key, previous ^ block_load(in + at));
        block_store(out + at, previous);
    }
    block_store(chain, previous);
}

WITH_AES void aes_chain_decrypt(AesKey key, uint8_t *chain, uint8_t *out, const uint8_t *in,
                                size_t blocks)
{
    VectorBlock previous = block_load(chain);
    for (size_t at = 0; at < blocks * BLOCK_BYTES; at += BLOCK_BYTES) {
        VectorBlock current = block_load(in + at);
        block_store(out + at, previous ^ decrypt_block(key, current));
        previous = current;
    }
    block_store(chain, previous);
}

/* GHASH is computed as POLYVAL, on reversed bytes and the key times x (RFC 8452, appendix A). */

#define POLYVAL_MODULUS _mm_set_epi64x((int64_t)UINT64_C(0xc200000000000000), 1)

typedef struct {
    VectorBlock low;
    VectorBlock middle;
    VectorBlock high;
} Unreduced;

WITH_CLMUL static inline void add_product(Unreduced *sum, VectorBlock a, VectorBlock b)
{
    sum->low ^= _mm_clmulepi64_si128(a, b, 0x00);
    sum->middle ^= _mm_clmulepi64_si128(a, b, 0x01) ^ _mm_clmulepi64_si128(a, b, 0x10);
    sum->high ^= _mm_clmulepi64_si128(a, b, 0x11);
}

WITH_CLMUL static inline VectorBlock swap_halves(VectorBlock block)
{
    return _mm_shuffle_epi32(block, 0x4e);
}

/* Divides by x^128, in two steps of Montgomery's reduction. */
WITH_CLMUL static inline VectorBlock reduce(Unreduced sum)
{
    VectorBlock low = sum.low ^ _mm_slli_si128(sum.middle, 8);
    low = swap_halves(low) ^ _mm_clmulepi64_si128(low, POLYVAL_MODULUS, 0x10);
    low = swap_halves(low) ^ _mm_clmulepi64_si128(low, POLYVAL_MODULUS, 0x10);
    return low ^ sum.high ^ _mm_srli_si128(sum.middle, 8);
}

WITH_CLMUL static inline VectorBlock multiply(VectorBlock a, VectorBlock b)
{
    Unreduced product = {0};
    add_product(&product, a, b);
    return reduce(product);
}

WITH_CLMUL static inline VectorBlock load_reversed(const uint8_t *data)
{
    return _mm_shuffle_epi8(block_load(data), BLOCK_REVERSE);
}

WITH_CLMUL void aes_ghash(uint64_t *state, const uint64_t *key, const uint8_t *data, size_t blocks)
{
    int64_t top_bit = (int64_t)key[0] >> 63;
    VectorBlock powers[GHASH_LANES];
    powers[0] = _mm_set_epi64x((int64_t)(key[0] << 1 | key[1] >> 63), (int64_t)(key[1] << 1)) ^
                (POLYVAL_MODULUS & _mm_set1_epi64x(top_bit));
    for (size_t i = 1; i < GHASH_LANES && blocks >= GHASH_LANES; i++)
        powers[i] = multiply(powers[i - 1], powers[0]);

    VectorBlock hash = swap_halves(block_load(state));
    for (; blocks >= GHASH_LANES; blocks -= GHASH_LANES, data += GHASH_LANES * BLOCK_BYTES) {
        Unreduced sum = {0};
#pragma GCC unroll 8
        for (size_t lane = 0; lane < GHASH_LANES - 1; lane++)
            add_product(&sum, load_reversed(data + (GHASH_LANES - 1 - lane) * BLOCK_BYTES),
                        powers[lane]);
        add_product(&sum, hash ^ load_reversed(data), powers[GHASH_LANES - 1]);
        hash = reduce(sum);
    }
    for (; blocks; blocks--, data += BLOCK_BYTES)
        hash = multiply(hash ^ load_reversed(data), powers[0]);
    block_store(state, swap_halves(hash));
}
