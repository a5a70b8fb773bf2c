#include "jdk/io/code_copies.h"

#include <stdlib.h>

#include "base/text.h"
#include "jdk/io/system.h"

static int compare_with_key(const void *path, const void *pair)
{
    return strcmp(path, ((const AtollPair *)pair)->key);
}

static const AtollPair *find(const Thread *t, const char *path)
{
    AtollPairs copies = isolate_spec(t)->files.copies;
    if (!copies.count || t->isolate->resources.has_changed_code)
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

const char *code_copy_of(Thread *t, const char *path)
{
    const AtollPair *pair = find(t, path);
    const char *below = pair ? path + strlen(pair->key) : "";
    if (!pair || strstr(path, "/../"))
        return NULL;
    return *below ? scratch_printf(t, "%s/%s", pair->value, below) : pair->value;
}

void code_copies_note_change(const Thread *t, const char *path)
{
    if (find(t, path))
        t->isolate->resources.has_changed_code = true;
}
