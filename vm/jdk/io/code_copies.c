#include "jdk/io/code_copies.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "jdk/io/system.h"

/* The paths that the isolate has changed are on its ledger, by their hashes. */
static void *key_of(const char *path)
{
    return (void *)(uintptr_t)(hash_words(path, strlen(path)) | 1);
}

/* A class that the copy lacks may be a link, or the program's own work. */
const char *code_copy_of(Thread *t, const char *path)
{
    const AtollPair *pair = places_find_copy(&isolate_spec(t)->files, path);
    if (!pair || ledger_contains(t->isolate->resources.ledger, key_of(path), ledger_forget))
        return NULL;
    const char *below = path + strlen(pair->key);
    const char *copy = *below ? scratch_printf(t, "%s/%s", pair->value, below) : pair->value;
    return copy && (!*below || SYSTEM_CALL(t, access(copy, F_OK)) == 0) ? copy : NULL;
}

void code_copies_note_change(Thread *t, const char *path)
{
    if (code_copy_of(t, path))
        ledger_add(t->isolate->resources.ledger, key_of(path), 0, ledger_forget);
}
