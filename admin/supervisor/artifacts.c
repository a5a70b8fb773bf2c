#include "admin/supervisor/artifacts.h"

#include "admin/supervisor/spec.h"
#include "admin/support/error.h"
#include "admin/support/walk.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "artifact:"
#define FOLDER "artifacts/"

const char *artifact_name(const char *path)
{
    return path && !strncmp(path, PREFIX, strlen(PREFIX)) ? path + strlen(PREFIX) : NULL;
}

Path artifact_path(const DataDir *dir, const char *name)
{
    return data_dir_path(dir, FOLDER "%s", name);
}

Path artifacts_kept_folder(const DataDir *dir, int64_t program_id)
{
    return data_dir_path(dir, FOLDER ".%" PRId64, program_id);
}

Path artifact_kept_path(const DataDir *dir, int64_t program_id, const char *name)
{
    return data_dir_path(dir, FOLDER ".%" PRId64 "/%s", program_id, name);
}

bool artifact_is_available(const DataDir *dir, int64_t program_id, const char *name)
{
    AtollError unused;
    return name_check(name, &unused) &&
           (access(artifact_path(dir, name).text, R_OK) == 0 ||
            access(artifact_kept_path(dir, program_id, name).text, R_OK) == 0);
}

/* The paths in a spec that may name artifacts: the class path's entries, and then the jar. */
static size_t path_count(const json_t *spec)
{
    return json_array_size(json_object_get(spec, "classpath")) + 1;
}

static const char *name_at(const json_t *spec, size_t index)
{
    const json_t *entry = json_array_get(json_object_get(spec, "classpath"), index);
    return artifact_name(entry ? json_string_value(entry) : spec_text(spec, "jar"));
}

static bool is_named(const json_t *spec, const char *name)
{
    for (size_t i = 0; i < path_count(spec); i++) {
        if (name_at(spec, i) && !strcmp(name_at(spec, i), name))
            return true;
    }
    return false;
}

static void drop_unnamed(const char *folder, const json_t *spec, const json_t *other)
{
    TreeWalk *walk = walk_begin(folder);
    for (WalkEntry entry; walk && walk_next(walk, &entry);) {
        if (!is_named(spec, entry.name) && !is_named(other, entry.name))
            unlinkat(entry.folder, entry.name, 0);
    }
    walk_end(walk);
}

/* Sets errno when it fails. */
static bool renew_link(const DataDir *dir, int64_t program_id, const char *name)
{
    Path upload = artifact_path(dir, name);
    Path kept = artifact_kept_path(dir, program_id, name);
    Path draft = artifact_kept_path(dir, program_id, DRAFT_PREFIX);
    struct stat latest;
    struct stat held;
    bool holds_one = stat(kept.text, &held) == 0;
    if (holds_one && (stat(upload.text, &latest) != 0 || latest.st_ino == held.st_ino))
        return true;
    if (!holds_one && mkdir(artifacts_kept_folder(dir, program_id).text, 0700) != 0 &&
        errno != EEXIST)
        return false;
    return link(upload.text, draft.text) == 0 && rename(draft.text, kept.text) == 0;
}

bool artifacts_keep(const DataDir *dir, int64_t program_id, const json_t *spec, const json_t *other,
                    AtollError *error)
{
    drop_unnamed(artifacts_kept_folder(dir, program_id).text, spec, other);
    for (size_t i = 0; i < path_count(spec); i++) {
        const char *name = name_at(spec, i);
        if (name && !artifact_is_available(dir, program_id, name))
            return error_set(error, "no artifact is named '%s'", name);
        if (name && !renew_link(dir, program_id, name))
            return error_set(error, "cannot keep the artifact '%s': %s", name, strerror(errno));
    }
    return true;
}

const char *artifact_source(const char *source, int64_t program_id, Path *buffer)
{
    if (!source || !strstr(source, FOLDER "."))
        return source;
    char kept[64];
    int length = snprintf(kept, sizeof kept, FOLDER ".%" PRId64 "/", program_id);
    const char *at = strstr(source, kept);
    if (!at)
        return source;
    snprintf(buffer->text, sizeof buffer->text, "%.*s" FOLDER "%s", (int)(at - source), source,
             at + length);
    return buffer->text;
}
