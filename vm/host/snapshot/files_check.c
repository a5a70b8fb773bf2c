/* Holding the files that a snapshot depends on against the disk. */
#include "host/snapshot/files.h"

#include "os/pathname.h"

#include <stdio.h>

static bool exists(const FileState *state)
{
    return state->mode || state->link;
}

static bool counts(const FileFacts *facts)
{
    return !(facts->traits & (FILE_IS_LOG | FILE_TEMPORARY)) && !S_ISSOCK(facts->state.mode);
}

static FileState state_now(const Isolate *isolate, const ListedFile *file)
{
    return places_state(isolate, file->path, !(file->facts.uses & NOTED_CHANGES));
}

/* Whether its own folder has nothing of what the program has done there, as a new copy's has not.
 */
static bool is_own_folder_new(const Isolate *isolate, const FileList *list)
{
    for (const ListedFile *file = list->files; file < list->files + list->count; file++) {
        uint32_t traits = file->facts.traits;
        if (!counts(&file->facts) || !(traits & FILE_IS_OWN) ||
            !(traits & (FILE_MADE | FILE_MODIFIED)))
            continue;
        FileState now = state_now(isolate, file);
        if ((traits & FILE_MODIFIED) || exists(&now))
            return false;
    }
    return true;
}

static bool is_as_captured(const Isolate *isolate, const FileList *list, const ListedFile *file,
                           const FileState *now)
{
    const FileFacts *facts = &file->facts;
    const FileState *then = &facts->state;
    bool is_alike = files_look_alike(facts->uses, facts->traits & FILE_MADE, then, now);
    if ((facts->traits & FILE_HAS_DIGEST) && (!is_alike || (facts->traits & FILE_WAS_OPEN)))
        is_alike = now->mode == then->mode && now->link == then->link && now->size == then->size &&
                   files_digest(isolate, file->path, NULL) == facts->digest;
    bool may_have_new_names =
        file_is_listed(facts) && (now->inode != then->inode || now->changed_ns != then->changed_ns);
    return is_alike &&
           (!may_have_new_names ||
            files_digest_names(isolate, file->path, list) == facts->digest) &&
           (!facts->real_path || files_hash_real_path(isolate, file->path) == facts->real_path);
}

/* A class loader looks for thousands of files in a few folders that do not exist. `missing` is the
 * last such folder that was found, or empty. */
static bool is_in_missing_folder(const Isolate *isolate, const char *path, const char *last,
                                 char missing[static PATH_MAX])
{
    char actual[PATH_MAX];
    if (aliases_actual(&isolate->snapshot.aliases, path, actual) != path ||
        places_find_copy(&isolate->options->spec.files, path))
        return false;
    if (*missing && pathname_after(path, missing))
        return true;
    size_t shared = 0;
    while (path[shared] && path[shared] == last[shared])
        shared++;
    for (const char *end = path + shared; (end = strchr(end + !!*end, '/'));) {
        snprintf(missing, PATH_MAX, "%.*s", (int)(end - path), path);
        FileState now = places_state(isolate, missing, true);
        if (!exists(&now))
            return true;
    }
    *missing = '\0';
    return false;
}

static const char *name_for_user(const Isolate *isolate, const FileList *list, const char *path,
                                 char buffer[static PATH_MAX])
{
    const char *artifact = *list->artifact_dir ? pathname_after(path, list->artifact_dir) : NULL;
    if (!artifact || !*artifact)
        return aliases_actual(&isolate->snapshot.aliases, path, buffer);
    snprintf(buffer, PATH_MAX, "artifact:%s", artifact + 1);
    return buffer;
}

bool files_check(const Isolate *isolate, const FileList *list, bool *is_due, Obstacle *obstacle)
{
    bool is_new = is_own_folder_new(isolate, list);
    const char *remade = NULL;
    char missing[PATH_MAX] = "";
    for (uint32_t i = 0; i < list->count; i++) {
        const ListedFile *file = &list->files[i];
        uint32_t traits = file->facts.traits;
        bool is_stored = traits & FILE_IS_STORED;
        is_due[i] = is_stored && ((traits & FILE_TEMPORARY) || (is_new && (traits & FILE_IS_OWN)) ||
                                  (remade && pathname_after(file->path, remade)));
        if (is_due[i] || !counts(&file->facts) ||
            (!exists(&file->facts.state) && !is_stored &&
             is_in_missing_folder(isolate, file->path, i ? file[-1].path : "", missing)))
            continue;
        FileState now = state_now(isolate, file);
        is_due[i] = is_stored && (traits & (FILE_DISPOSABLE | FILE_UNIQUE)) && !exists(&now);
        remade = is_due[i] ? file->path : remade;
        bool is_taken = (traits & FILE_UNIQUE) && !(traits & FILE_IS_OWN);
        if (is_due[i] || (!is_taken && is_as_captured(isolate, list, file, &now)))
            continue;
        char name[PATH_MAX];
        return obstruct(obstacle, "%s %s", name_for_user(isolate, list, file->path, name),
                        !exists(&now)                ? "is gone"
                        : is_taken                   ? "belongs to an earlier run"
                        : exists(&file->facts.state) ? "has changed"
                                                     : "is new");
    }
    return true;
}
