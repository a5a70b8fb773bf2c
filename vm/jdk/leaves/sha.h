/* sha.h: the compression of one block in SHA-1 and SHA-256 (FIPS 180-4). Both need cpu_has_sha. */
#ifndef VM_JDK_LEAVES_SHA_H
#define VM_JDK_LEAVES_SHA_H

#include "runtime/types.h"

enum { SHA_BLOCK_BYTES = 64, SHA1_STATE_WORDS = 5, SHA2_STATE_WORDS = 8, SHA256_ROUNDS = 64 };

void sha1_compress(uint32_t *state, const uint8_t *block);
void sha256_compress(uint32_t *state, const uint8_t *block, const uint32_t *round_constants);

#endif
