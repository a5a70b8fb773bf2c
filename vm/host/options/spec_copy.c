#include "host/options/spec_copy.h"

#include <string.h>

static bool copy_text(Space *space, const char **text)
{
    return !*text || (*text = space_copy(space, *text, strlen(*text) + 1));
}

static bool copy_strings(Space *space, AtollStrings *strings)
{
    if (!strings->count)
        return true;
    const void *items = space_copy(space, strings->items, strings->count * sizeof(char *));
    strings->items = items;
    for (size_t i = 0; items && i < strings->count; i++)
        if (!copy_text(space, (const char **)space_writable(items) + i))
            return false;
    return items != NULL;
}

static bool copy_pairs(Space *space, AtollPairs *pairs)
{
    if (!pairs->count)
        return true;
    pairs->items = space_copy(space, pairs->items, pairs->count * sizeof(AtollPair));
    for (size_t i = 0; pairs->items && i < pairs->count; i++) {
        AtollPair *pair = WRITABLE(&pairs->items[i]);
        if (!copy_text(space, &pair->key) || !copy_text(space, &pair->value))
            return false;
    }
    return pairs->items != NULL;
}

static bool copy_files(Space *space, AtollFiles *files)
{
    return copy_text(space, &files->host_dir) && copy_text(space, &files->own_dir) &&
           copy_strings(space, &files->lent) && copy_strings(space, &files->read) &&
           copy_strings(space, &files->write) && copy_pairs(space, &files->copies);
}

bool spec_copy_into(Space *space, AtollSpec *spec)
{
    spec->stdin_data = spec->stdin_size   ? space_copy(space, spec->stdin_data, spec->stdin_size)
                       : spec->stdin_data ? ""
                                          : NULL;
    return (spec->stdin_data || !spec->stdin_size) && copy_text(space, &spec->label) &&
           copy_text(space, &spec->main_class) && copy_text(space, &spec->jar) &&
           copy_text(space, &spec->module) && copy_text(space, &spec->source_file) &&
           copy_text(space, &spec->cwd) && copy_text(space, &spec->java_home) &&
           copy_text(space, &spec->caller.terminal) && copy_strings(space, &spec->classpath) &&
           copy_strings(space, &spec->args) && copy_strings(space, &spec->vm_options) &&
           copy_pairs(space, &spec->properties) && copy_pairs(space, &spec->env) &&
           copy_text(space, &spec->snapshot.artifact_dir) && copy_files(space, &spec->files);
}
