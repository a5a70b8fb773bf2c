#include "jdk/core/class_path.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/exception.h"
#include "runtime/resources/journal.h"
#include "runtime/threads/blocking.h"

static bool is_jar(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && (strcmp(dot, ".jar") == 0 || strcmp(dot, ".JAR") == 0) && !strchr(name, ':');
}

/* Writes the entry, or each jar that its star matches, with a colon in front. As with java, a star
 * that matches nothing is written as it is. */
static void write_entry(FILE *out, const Isolate *isolate, const char *cwd, const char *entry)
{
    int folder = (int)strlen(entry) - 1;
    bool has_matched = false;
    if (folder >= 0 && entry[folder] == '*' && (!folder || entry[folder - 1] == '/')) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%.*s", *entry == '/' ? "" : cwd, folder, entry);
        journal_note(isolate, path, NOTED_READ);
        DIR *listing = opendir(path);
        for (const struct dirent *file = NULL; listing && (file = readdir(listing));)
            if (is_jar(file->d_name))
                has_matched |= fprintf(out, ":%.*s%s", folder, entry, file->d_name) > 0;
        if (listing)
            closedir(listing);
    }
    if (!has_matched)
        fprintf(out, ":%s", entry);
}

const char *class_path_expand(Thread *t, const AtollSpec *spec)
{
    if (spec->jar || !spec->classpath.count)
        return spec->jar ? spec->jar : "";
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    blocking_begin(t);
    for (size_t i = 0; out && i < spec->classpath.count; i++)
        write_entry(out, t->isolate, spec->cwd, spec->classpath.items[i]);
    blocking_end(t);
    if (!out || fclose(out) != 0 || !size)
        exception_throw_out_of_memory(t, "C heap space");
    const char *joined = exception_pending(t) ? NULL : scratch_printf(t, "%s", text + 1);
    free(text);
    return joined;
}
