#include "verify/verifier.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The fuzzer makes this 0, so that ASan sees the end of every allocation. */
#ifndef VERIFY_CHUNK_SIZE
#define VERIFY_CHUNK_SIZE (16 << 10)
#endif

enum { MAX_LIST_BYTES = 128 << 20 };

struct VerifierChunk {
    VerifierChunk *next;
    size_t used;
    size_t size;
    uint8_t bytes[];
};

static void append(VerifyMessage *message, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

static void append(VerifyMessage *message, const char *format, ...)
{
    size_t length = strlen(message->text);
    va_list args;
    va_start(args, format);
    vsnprintf(message->text + length, sizeof message->text - length, format, args);
    va_end(args);
}

bool verifier_fail(Verifier *v, Verdict verdict, const char *format, ...)
{
    if (!verifier_ok(v))
        return false;
    v->verdict = verdict;
    va_list args;
    va_start(args, format);
    vsnprintf(v->message->text, sizeof v->message->text / 4, format, args);
    va_end(args);

    const MethodInfo *method = &v->method;
    append(v->message, "\nException Details:\n  Location:\n    %.200s", v->file->name);
    if (!method->name)
        return false;
    const char *opcode =
        v->bci < method->code_length ? opcode_info[method->code[v->bci]].name : NULL;
    append(v->message, ".%.100s%.200s @%u: %s", method->name, method->descriptor, v->bci,
           opcode ? opcode : "<invalid>");
    return false;
}

bool verifier_give_up(Verifier *v)
{
    v->is_final = true;
    return verifier_reject(v, "Class is too complex to verify");
}

bool verifier_mismatch(Verifier *v, const char *reason, const char *part, unsigned slot, Type found,
                       const char *wanted)
{
    if (!verifier_ok(v))
        return false;
    verifier_reject(v, "%s", reason);
    TypeText type = type_describe(v, found);
    append(v->message, "\n  Reason:\n    %s %s (current frame, %s[%u])",
           wanted ? "Type" : "Invalid type:", type.text, part, slot);
    if (wanted)
        append(v->message, " is not assignable to %s", wanted);
    return false;
}

static VerifierChunk *add_chunk(Verifier *v, ChunkList *memory, size_t needed)
{
    size_t size = needed > VERIFY_CHUNK_SIZE ? needed : VERIFY_CHUNK_SIZE;
    if (size > MAX_LIST_BYTES - memory->size) {
        verifier_give_up(v);
        return NULL;
    }
    size_t total = v->class_memory.size + v->method_memory.size + size;
    VerifierChunk *chunk =
        v->hierarchy->may_hold(v->hierarchy, total) ? malloc(sizeof *chunk + size) : NULL;
    if (!chunk) {
        verifier_fail(v, VERIFY_OUT_OF_MEMORY, "No memory to verify a class");
        return NULL;
    }
    *chunk = (VerifierChunk){.next = memory->chunks, .size = size};
    memory->chunks = chunk;
    memory->size += size;
    return chunk;
}

void *verifier_alloc(Verifier *v, ChunkList *memory, size_t count, size_t size)
{
    size_t needed = (count * size + 7) & ~(size_t)7;
    if (!verifier_spend(v, needed / 8))
        return NULL;
    VerifierChunk *chunk = memory->chunks;
    if (!chunk || needed > chunk->size - chunk->used)
        chunk = add_chunk(v, memory, needed);
    if (!chunk)
        return NULL;
    chunk->used += needed;
    return memset(chunk->bytes + chunk->used - needed, 0, needed);
}

void chunks_free(ChunkList *memory)
{
    while (memory->chunks) {
        VerifierChunk *next = memory->chunks->next;
        free(memory->chunks);
        memory->chunks = next;
    }
    memory->size = 0;
}
