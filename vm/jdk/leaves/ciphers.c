/* Leaves for AES and its modes in the JDK's own provider. */
#include "jdk/leaves/aes.h"
#include "jdk/leaves/cpu.h"
#include "jdk/leaves/leaves.h"

#define PROVIDER "com/sun/crypto/provider/"

/* The words are NULL if the AESCrypt has no key yet. */
static AesKey key_of(const Thread *t, const Object *cipher)
{
    Ref words = JDK_FIELD(cipher, Ref, "K");
    int32_t rounds = leaf_length(t, words) / AES_BLOCK_WORDS - 1;
    if (rounds < AES_MIN_ROUNDS || rounds > AES_MAX_ROUNDS)
        return (AesKey){0};
    return (AesKey){ARRAY_DATA(leaf_object(t, words), uint32_t), rounds};
}

static inline int64_t crypt_block(Thread *t, Ref self, Ref source, int32_t from, Ref target,
                                  int32_t to, void (*crypt)(AesKey, uint8_t *, const uint8_t *))
{
    AesKey key = key_of(t, leaf_object(t, self));
    const uint8_t *in = leaf_span(t, source, from, AES_BLOCK_BYTES, 0);
    uint8_t *out = leaf_span(t, target, to, AES_BLOCK_BYTES, 0);
    if (!key.words || !in || !out)
        return LEAF_DECLINED;
    crypt(key, out, in);
    return 0;
}

static int64_t encrypt_block(Thread *t, Ref self, Ref source, int32_t from, Ref target, int32_t to)
{
    return crypt_block(t, self, source, from, target, to, aes_encrypt);
}

static int64_t decrypt_block(Thread *t, Ref self, Ref source, int32_t from, Ref target, int32_t to)
{
    return crypt_block(t, self, source, from, target, to, aes_decrypt);
}

typedef struct {
    Object *mode;
    AesKey key;
    const uint8_t *in;
    uint8_t *out;
} Job;

/* Fills in job. False unless the cipher is AES and the buffers are ones that aes.h can handle. */
static bool plan_job(Job *job, const Thread *t, Ref self, Ref source, int32_t from, int32_t size,
                     Ref target, int32_t to)
{
    job->mode = leaf_object(t, self);
    const Object *cipher = JDK_GET_REF(t, job->mode, "embeddedCipher");
    if (!cipher || !native_class_is(object_class(cipher), PROVIDER "AESCrypt"))
        return false;
    job->key = key_of(t, cipher);
    job->in = leaf_span(t, source, from, size, 0);
    job->out = leaf_span(t, target, to, size, 0);
    return job->key.words && job->in && job->out &&
           (job->in == job->out || job->in + size <= job->out || job->out + size <= job->in);
}

/* CTR mode. The unused part of the last block of key stream is kept for the next call. */
static int64_t count(Thread *t, Ref self, Ref source, int32_t from, int32_t size, Ref target,
                     int32_t to)
{
    Job job;
    if (!plan_job(&job, t, self, source, from, size, target, to))
        return LEAF_DECLINED;
    uint8_t *counter = leaf_span(t, JDK_FIELD(job.mode, Ref, "counter"), 0, AES_BLOCK_BYTES, 0);
    uint8_t *stream =
        leaf_span(t, JDK_FIELD(job.mode, Ref, "encryptedCounter"), 0, AES_BLOCK_BYTES, 0);
    uint32_t *used_field = &JDK_FIELD(job.mode, uint32_t, "used");
    uint32_t used = *used_field;
    if (!counter || !stream || used > AES_BLOCK_BYTES)
        return LEAF_DECLINED;

    int32_t at = 0;
    for (; at < size && used < AES_BLOCK_BYTES; at++)
        job.out[at] = job.in[at] ^ stream[used++];
    int32_t blocks = (size - at) / AES_BLOCK_BYTES;
    aes_count(job.key, counter, job.out + at, job.in + at, blocks);
    at += blocks * AES_BLOCK_BYTES;
    if (at < size) {
        aes_count(job.key, counter, stream, (const uint8_t[AES_BLOCK_BYTES]){0}, 1);
        for (used = 0; at < size; at++)
            job.out[at] = job.in[at] ^ stream[used++];
    }
    *used_field = used;
    return size;
}

static inline int64_t chain(Thread *t, Ref self, Ref source, int32_t from, int32_t size, Ref target,
                            int32_t to,
                            void (*crypt)(AesKey, uint8_t *, uint8_t *, const uint8_t *, size_t))
{
    Job job;
    if (size % AES_BLOCK_BYTES || !plan_job(&job, t, self, source, from, size, target, to))
        return LEAF_DECLINED;
    uint8_t *previous = leaf_span(t, JDK_FIELD(job.mode, Ref, "r"), 0, AES_BLOCK_BYTES, 0);
    if (!previous)
        return LEAF_DECLINED;
    crypt(job.key, previous, job.out, job.in, size / AES_BLOCK_BYTES);
    return size;
}

static int64_t chain_encrypt(Thread *t, Ref self, Ref source, int32_t from, int32_t size,
                             Ref target, int32_t to)
{
    return chain(t, self, source, from, size, target, to, aes_chain_encrypt);
}

static int64_t chain_decrypt(Thread *t, Ref self, Ref source, int32_t from, int32_t size,
                             Ref target, int32_t to)
{
    return chain(t, self, source, from, size, target, to, aes_chain_decrypt);
}

static int64_t ghash(Thread *t, Ref source, int32_t from, int32_t blocks, Ref state, Ref key)
{
    const uint8_t *data = leaf_span(t, source, from, (int64_t)blocks * AES_BLOCK_BYTES, 0);
    uint64_t *state_halves = leaf_span(t, state, 0, 2, 3);
    const uint64_t *key_halves = leaf_span(t, key, 0, 2, 3);
    if (!data || !state_halves || !key_halves)
        return LEAF_DECLINED;
    aes_ghash(state_halves, key_halves, data, blocks);
    return 0;
}

static const LeafMethod aes_methods[] = {
    LEAF("implEncryptBlock([BI[BI)V", encrypt_block, LEAF_WRITES),
    LEAF("implDecryptBlock([BI[BI)V", decrypt_block, LEAF_WRITES),
};

static const LeafMethod counter_methods[] = {
    LEAF("implCrypt([BII[BI)I", count, LEAF_WRITES),
};

static const LeafMethod chaining_methods[] = {
    LEAF("implEncrypt([BII[BI)I", chain_encrypt, LEAF_WRITES),
    LEAF("implDecrypt([BII[BI)I", chain_decrypt, LEAF_WRITES),
};

static const LeafMethod ghash_methods[] = {
    LEAF("processBlocks([BII[J[J)V", ghash, LEAF_WRITES),
};

const LeafClass cipher_leaves[] = {
    LEAF_CLASS(PROVIDER "AESCrypt", aes_methods, cpu_has_aes),
    LEAF_CLASS(PROVIDER "CounterMode", counter_methods, cpu_has_aes),
    LEAF_CLASS(PROVIDER "CipherBlockChaining", chaining_methods, cpu_has_aes),
    LEAF_CLASS(PROVIDER "GHASH", ghash_methods, cpu_has_carryless_multiply),
    {0},
};
