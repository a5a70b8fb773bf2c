/* aes.h: AES (FIPS 197) and its modes (NIST SP 800-38A and D), on whole blocks.
 *
 * The input and the output of a cipher are the same place, or do not overlap. */
#ifndef VM_JDK_LEAVES_AES_H
#define VM_JDK_LEAVES_AES_H

#include "runtime/types.h"

enum { AES_BLOCK_BYTES = 16, AES_BLOCK_WORDS = 4, AES_MIN_ROUNDS = 10, AES_MAX_ROUNDS = 14 };

/* There is one more round key than there are rounds, in words as in FIPS 197. For decryption, the
 * keys are those of its equivalent inverse cipher, but the key that is used last comes first. */
typedef struct {
    const uint32_t *words;
    unsigned rounds;
} AesKey;

/* These need cpu_has_aes. The modes leave counter or chain ready for the next block. */
void aes_encrypt(AesKey key, uint8_t *out, const uint8_t *in);
void aes_decrypt(AesKey key, uint8_t *out, const uint8_t *in);
void aes_count(AesKey key, uint8_t *counter, uint8_t *out, const uint8_t *in, size_t blocks);
void aes_chain_encrypt(AesKey key, uint8_t *chain, uint8_t *out, const uint8_t *in, size_t blocks);
void aes_chain_decrypt(AesKey key, uint8_t *chain, uint8_t *out, const uint8_t *in, size_t blocks);

/* The state and key are each two big-endian halves, as numbers. Needs cpu_has_carryless_multiply.
 */
void aes_ghash(uint64_t *state, const uint64_t *key, const uint8_t *data, size_t blocks);

#endif
