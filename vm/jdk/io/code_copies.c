#include "jdk/io/code_copies.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/text.h"
#include "jdk/io/system.h"

static int compare_with_key(const void *path, const void *pair)
{
    return strcmp(path, ((const AtollPair *)pair)->key);
}

static const AtollPair *find(const Thread *t, const char *path)
{
    AtollPairs copies = isolate_spec(t)->files.copies;
    if (!copies.count)
        return NULL;
    bool is_class = ends_with(path, ".class");
    for (size_t i = 0; is_class && i < copies.count; i++) {
        if (ends_with(copies.items[i].key, "/") && starts_with(path, copies.items[i].key))
            return &copies.items[i];
    }
    const AtollPair *pair =
        bsearch(path, copies.items, copies.count, sizeof *copies.items, compare_with_key);
    return pair && !ends_with(pair->key, "/") ? pair : NULL;
}

/* The paths that the isolate has changed are on its ledger, by their hashes. */
static void forget_change(UNUSED void *address, UNUSED size_t size)
{
}

static void *key_of(const char *path)
{
    return (void *)(uintptr_t)(hash_words(path, strlen(path)) | 1);
}

/* A class that the copy lacks may be a link, or the program's own work. */
const char *code_copy_of(Thread *t, const char *path)
{
    const AtollPair *pair = find(t, path);
    if (!pair || strstr(path, "/../") ||
        ledger_contains(t->isolate->resources.ledger, key_of(path), forget_change))
        return NULL;
    const char *below = path + strlen(pair->key);
    const char *copy = *below ? scratch_printf(t, "%s/%s", pair->value, below) : pair->value;
    return copy && (!*below || SYSTEM_CALL(t, access(copy, F_OK)) == 0) ? copy : NULL;
}

void code_copies_note_change(Thread *t, const char *path)
{
    if (code_copy_of(t, path))
        ledger_add(t->isolate->resources.ledger, key_of(path), 0, forget_change);
}
