#include "isolate/texts.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "os/hash.h"

struct Text {
    Text *next;
    uint32_t hash;
    uint32_t holders;
    char chars[];
};

static Text **bucket(const Texts *texts, uint32_t hash)
{
    return &texts->buckets[hash & (texts->capacity - 1)];
}

static void grow(Texts *texts)
{
    uint32_t capacity = texts->capacity ? 2 * texts->capacity : 64;
    Texts grown = {calloc(capacity, sizeof(Text *)), capacity, texts->count};
    if (!grown.buckets)
        return;
    for (uint32_t i = 0; i < texts->capacity; i++) {
        for (Text *text = texts->buckets[i], *next = NULL; text; text = next) {
            next = text->next;
            text->next = *bucket(&grown, text->hash);
            *bucket(&grown, text->hash) = text;
        }
    }
    free(texts->buckets);
    *texts = grown;
}

const char *texts_hold(Texts *texts, const char *text)
{
    if (text && texts->count >= texts->capacity)
        grow(texts);
    if (!text || !texts->capacity)
        return NULL;
    uint32_t hash = hash_text(HASH_START, text);
    Text *entry = *bucket(texts, hash);
    while (entry && (entry->hash != hash || strcmp(entry->chars, text) != 0))
        entry = entry->next;
    if (!entry) {
        size_t size = strlen(text) + 1;
        if (!(entry = malloc(sizeof *entry + size)))
            return NULL;
        *entry = (Text){*bucket(texts, hash), hash, 0};
        memcpy(entry->chars, text, size);
        *bucket(texts, hash) = entry;
        texts->count++;
    }
    entry->holders++;
    return entry->chars;
}

void texts_drop(Texts *texts, const char *held)
{
    Text *entry = held ? (Text *)(held - offsetof(Text, chars)) : NULL;
    if (!entry || --entry->holders)
        return;
    Text **link = bucket(texts, entry->hash);
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    texts->count--;
    free(entry);
}

void texts_destroy(Texts *texts)
{
    for (uint32_t i = 0; i < texts->capacity; i++) {
        for (Text *text = texts->buckets[i], *next = NULL; text; text = next) {
            next = text->next;
            free(text);
        }
    }
    free(texts->buckets);
}
