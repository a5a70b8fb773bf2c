/* texts.h: a pool of counted strings, in which equal strings are stored once. Not thread-safe. */
#ifndef VM_ISOLATE_TEXTS_H
#define VM_ISOLATE_TEXTS_H

#include <stdint.h>

typedef struct Text Text;

typedef struct {
    Text **buckets;
    uint32_t capacity;
    uint32_t count;
} Texts;

/* A copy that lasts until it is dropped. NULL if text is NULL or memory runs out. */
const char *texts_hold(Texts *texts, const char *text);
void texts_drop(Texts *texts, const char *held);
void texts_destroy(Texts *texts);

#endif
