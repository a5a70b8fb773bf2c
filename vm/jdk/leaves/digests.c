/* Leaves for SHA-1 and SHA-2 in the JDK's own provider. The round constants are the class's. */
#include <string.h>

#include "jdk/leaves/cpu.h"
#include "jdk/leaves/leaves.h"
#include "jdk/leaves/sha.h"

enum { SHA512_BLOCK_WORDS = 16, SHA512_ROUNDS = 80 };

/* Each algorithm is a final subclass of the class that does the work and declares ROUND_CONSTS. */
static Ref round_constants(const Thread *t, const Object *digest, _Atomic uint32_t *offset)
{
    const Class *cls = object_class(digest)->super;
    if (!*offset)
        *offset = class_declared_field(cls, "ROUND_CONSTS", NULL)->offset;
    return FIELD(class_state_peek(t, cls), Ref, *offset);
}

static int64_t sha1(Thread *t, Ref self, Ref source, int32_t from)
{
    const Object *digest = leaf_object(t, self);
    uint32_t *state = leaf_span(t, JDK_FIELD(digest, Ref, "state"), 0, SHA1_STATE_WORDS, 2);
    const uint8_t *block = leaf_span(t, source, from, SHA_BLOCK_BYTES, 0);
    if (!state || !block)
        return LEAF_DECLINED;
    sha1_compress(state, block);
    return 0;
}

static int64_t sha256(Thread *t, Ref self, Ref source, int32_t from)
{
    static _Atomic uint32_t offset;
    const Object *digest = leaf_object(t, self);
    const uint32_t *constants =
        leaf_span(t, round_constants(t, digest, &offset), 0, SHA256_ROUNDS, 2);
    uint32_t *state = leaf_span(t, JDK_FIELD(digest, Ref, "state"), 0, SHA2_STATE_WORDS, 2);
    const uint8_t *block = leaf_span(t, source, from, SHA_BLOCK_BYTES, 0);
    if (!constants || !state || !block)
        return LEAF_DECLINED;
    sha256_compress(state, block, constants);
    return 0;
}

static inline uint64_t rotate(uint64_t x, unsigned bits)
{
    return x >> bits | x << (64 - bits);
}

/* FIPS 180-4, 6.4.2. Once the loop is unrolled, rotating the working variables takes no moves. */
static void sha512_compress(uint64_t *state, const uint8_t *block, const uint64_t *constants)
{
    uint64_t w[SHA512_ROUNDS];
    memcpy(w, block, SHA512_BLOCK_WORDS * sizeof *w);
    for (int i = 0; i < SHA512_BLOCK_WORDS; i++)
        w[i] = __builtin_bswap64(w[i]);
    for (int i = SHA512_BLOCK_WORDS; i < SHA512_ROUNDS; i++)
        w[i] = w[i - 16] + (rotate(w[i - 15], 1) ^ rotate(w[i - 15], 8) ^ w[i - 15] >> 7) +
               w[i - 7] + (rotate(w[i - 2], 19) ^ rotate(w[i - 2], 61) ^ w[i - 2] >> 6);

    uint64_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint64_t e = state[4], f = state[5], g = state[6], h = state[7];
#pragma GCC unroll 8
    for (int i = 0; i < SHA512_ROUNDS; i++) {
        uint64_t t1 = h + constants[i] + w[i] + (g ^ (e & (f ^ g))) +
                      (rotate(e, 14) ^ rotate(e, 18) ^ rotate(e, 41));
        uint64_t t2 = (rotate(a, 28) ^ rotate(a, 34) ^ rotate(a, 39)) + ((a & b) | (c & (a | b)));
        h = g, g = f, f = e, e = d + t1;
        d = c, c = b, b = a, a = t1 + t2;
    }
    const uint64_t sums[SHA2_STATE_WORDS] = {a, b, c, d, e, f, g, h};
    for (int i = 0; i < SHA2_STATE_WORDS; i++)
        state[i] += sums[i];
}

static int64_t sha512(Thread *t, Ref self, Ref source, int32_t from)
{
    static _Atomic uint32_t offset;
    const Object *digest = leaf_object(t, self);
    const uint64_t *constants =
        leaf_span(t, round_constants(t, digest, &offset), 0, SHA512_ROUNDS, 3);
    uint64_t *state = leaf_span(t, JDK_FIELD(digest, Ref, "state"), 0, SHA2_STATE_WORDS, 3);
    const uint8_t *block = leaf_span(t, source, from, SHA512_BLOCK_WORDS * sizeof *state, 0);
    if (!constants || !state || !block)
        return LEAF_DECLINED;
    sha512_compress(state, block, constants);
    return 0;
}

static const LeafMethod sha1_methods[] = {LEAF("implCompress0([BI)V", sha1, LEAF_WRITES)};
static const LeafMethod sha256_methods[] = {LEAF("implCompress0([BI)V", sha256, LEAF_WRITES)};
static const LeafMethod sha512_methods[] = {LEAF("implCompress0([BI)V", sha512, LEAF_WRITES)};

const LeafClass digest_leaves[] = {
    LEAF_CLASS("sun/security/provider/SHA", sha1_methods, cpu_has_sha),
    LEAF_CLASS("sun/security/provider/SHA2", sha256_methods, cpu_has_sha),
    LEAF_CLASS("sun/security/provider/SHA5", sha512_methods, NULL),
    {0},
};
