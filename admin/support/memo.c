#include "admin/support/memo.h"

#include "base/hash.h"

#include <pthread.h>
#include <stdlib.h>

enum { SLOT_BITS = 11, MOST_NOTE_BYTES = 64 << 10, MOST_BYTES = 1 << 20 };

typedef struct {
    size_t size;  /* Of all the bytes. */
    char bytes[]; /* The question with its NUL, and then the answer. */
} MemoNote;

static struct {
    pthread_mutex_t lock;
    MemoNote *slots[1 << SLOT_BITS];
    size_t bytes;
    size_t hand; /* The next slot to be cleared for room. */
} memo = {.lock = PTHREAD_MUTEX_INITIALIZER};

static MemoNote **slot_of(const char *question)
{
    return &memo.slots[hash_words(question, strlen(question)) >> (64 - SLOT_BITS)];
}

bool memo_recall(const char *question, OutBytes *out)
{
    size_t head = strlen(question) + 1;
    pthread_mutex_lock(&memo.lock);
    const MemoNote *note = *slot_of(question);
    bool is_known = note && !strcmp(note->bytes, question);
    if (is_known && note->size > head)
        out_bytes_add(out, note->bytes + head, note->size - head);
    pthread_mutex_unlock(&memo.lock);
    return is_known;
}

static void clear(MemoNote **slot)
{
    memo.bytes -= *slot ? (*slot)->size : 0;
    free(*slot);
    *slot = NULL;
}

void memo_keep(const char *question, const void *answer, size_t size)
{
    size_t head = strlen(question) + 1;
    MemoNote *note = head + size <= MOST_NOTE_BYTES ? malloc(sizeof *note + head + size) : NULL;
    if (!note)
        return;
    note->size = head + size;
    memcpy(note->bytes, question, head);
    if (size)
        memcpy(note->bytes + head, answer, size);
    pthread_mutex_lock(&memo.lock);
    MemoNote **slot = slot_of(question);
    clear(slot);
    while (memo.bytes + note->size > MOST_BYTES)
        clear(&memo.slots[memo.hand++ % (1 << SLOT_BITS)]);
    *slot = note;
    memo.bytes += note->size;
    pthread_mutex_unlock(&memo.lock);
}
