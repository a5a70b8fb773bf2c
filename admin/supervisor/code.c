#include "admin/supervisor/code.h"

#include "admin/supervisor/artifacts.h"
#include "admin/supervisor/class_path.h"
#include "admin/supervisor/code_store.h"
#include "admin/supervisor/folders.h"
#include "admin/supervisor/launch.h"
#include "admin/supervisor/spec.h"
#include "base/text.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static json_t *parse(const char *code)
{
    return code ? json_loads(code, 0, NULL) : NULL;
}

static const json_t *items_of(const json_t *whole)
{
    return json_object_get(whole, "items");
}

#define EACH_ITEM(item, whole)                                                              \
    for (size_t item##_index = 0; ((item) = json_array_get(items_of(whole), item##_index)); \
         item##_index++)

static bool has_flag(const json_t *object, const char *name)
{
    return json_is_true(json_object_get(object, name));
}

bool code_is_same(const char *code, const char *other)
{
    json_t *a = parse(code);
    json_t *b = parse(other);
    bool is_same = json_equal(items_of(a), items_of(b));
    json_decref(a);
    json_decref(b);
    return is_same;
}

bool code_is_pinned(const char *code)
{
    json_t *whole = parse(code);
    bool is_pinned = has_flag(whole, "is_pinned");
    json_decref(whole);
    return is_pinned;
}

char *code_pin(const char *code, const RunRow *rejected)
{
    json_t *whole = parse(code);
    json_t *failed = parse(rejected->code);
    json_t *pin = json_pack("{sb s{so? sO?}}", "is_pinned", true, "rejected", "spec",
                            spec_parse(rejected->spec), "items", items_of(failed));
    char *text = json_object_update_new(whole, pin) == 0 ? json_dumps(whole, JSON_COMPACT) : NULL;
    json_decref(failed);
    json_decref(whole);
    return text;
}

char *code_rejected(const char *code, const json_t *spec)
{
    json_t *whole = parse(code);
    const json_t *rejected = json_object_get(whole, "rejected");
    char *text =
        json_is_array(items_of(rejected)) && json_equal(json_object_get(rejected, "spec"), spec)
            ? json_dumps(rejected, JSON_COMPACT)
            : NULL;
    json_decref(whole);
    return text;
}

/* ---- Looking at the disk ---- */

static const char *below(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return starts_with(path, folder) && (!path[length] || path[length] == '/') ? path + length
                                                                               : NULL;
}

/* The name of the artifact, if path is the program's link to one. */
static const char *artifact_at(const DataDir *dir, const RunRow *row, const char *path)
{
    const char *rest = below(path, artifacts_kept_folder(dir, row->program_id).text);
    return rest && *rest && !strchr(rest + 1, '/') ? rest + 1 : NULL;
}

/* False for what is in the data directory and is not the program's own: a manifest can name
 * anything. */
static bool find_kind(const DataDir *dir, const RunRow *row, const json_t *item, CodeKind *kind)
{
    const char *path = spec_text(item, "path");
    struct stat status;
    *kind = artifact_at(dir, row, path)                            ? CODE_ARTIFACT
            : stat(path, &status) == 0 && S_ISDIR(status.st_mode)  ? CODE_FOLDER
            : !strcmp(spec_text(item, "origin"), FROM_SOURCE_FILE) ? CODE_SOURCE
                                                                   : CODE_JAR;
    return *kind == CODE_ARTIFACT || !below(path, dir->root.text) ||
           below(path, folder_path(dir, row->name, row->id).text);
}

char *code_keep(const DataDir *dir, const RunRow *row, const json_t *found, const char *lender)
{
    CodeStore store = {dir, row->program_id};
    json_t *whole = json_pack("{so}", "items", json_deep_copy(found));
    json_t *item;
    EACH_ITEM (item, whole) {
        const char *path = spec_text(item, "path");
        CodeKind kind;
        CodeStamp stamp =
            find_kind(dir, row, item, &kind) ? code_stamp(&store, path, kind) : (CodeStamp){""};
        if (*stamp.text)
            code_store_add(&store, path, kind, stamp.text, lender);
        json_object_set_new(item, "stamp", json_string(stamp.text));
        if (kind == CODE_FOLDER)
            json_object_set_new(item, "is_folder", json_true());
    }
    char *text = whole ? json_dumps(whole, JSON_COMPACT) : NULL;
    json_decref(whole);
    return text;
}

/* An artifact is looked for among the uploads, since the next run takes it from there. */
static bool has_changed(const DataDir *dir, const RunRow *row, const json_t *now,
                        const char *before)
{
    CodeStore store = {dir, row->program_id};
    CodeKind kind;
    if (!find_kind(dir, row, now, &kind))
        return false;
    const char *path = spec_text(now, "path");
    Path upload = {""};
    if (kind == CODE_ARTIFACT)
        upload = artifact_path(dir, artifact_at(dir, row, path));
    path = access(upload.text, F_OK) == 0 ? upload.text : path;
    return strcmp(code_stamp(&store, path, kind).text, before) != 0 &&
           !(*before && code_store_matches(&store, before, path, kind));
}

bool code_has_changed(const DataDir *dir, const RunRow *row, const char *code)
{
    json_t *whole = parse(code);
    json_t *spec = spec_parse(row->spec);
    json_t *found = whole && spec && launch_link_artifacts(spec, dir, row->program_id, NULL)
                        ? class_path_resolve(NULL, spec, dir, row, NULL)
                        : NULL;
    bool is_changed = found && json_array_size(found) != json_array_size(items_of(whole));
    for (size_t i = 0; !is_changed && i < json_array_size(found); i++) {
        const char *stamp = spec_text(json_array_get(items_of(whole), i), "stamp");
        is_changed = !stamp || has_changed(dir, row, json_array_get(found, i), stamp);
    }
    json_decref(found);
    json_decref(spec);
    json_decref(whole);
    return is_changed;
}

/* ---- Using the copies ---- */

static bool find_copy(const DataDir *dir, const RunRow *row, const json_t *item, Path *copy)
{
    const char *stamp = spec_text(item, "stamp");
    return stamp && *stamp &&
           code_store_find(&(CodeStore){dir, row->program_id}, stamp, has_flag(item, "is_folder"),
                           copy);
}

/* A confined program is granted what its spec names. So what a wildcard has matched, which may be a
 * link of its own making, is named only if it is a jar. */
static bool may_name(const json_t *spec, const json_t *item, bool has_copy)
{
    const char *path = spec_text(item, "path");
    if (strcmp(spec_text(item, "origin"), FROM_CLASS_PATH) != 0)
        return false;
    return !spec_is_confined(spec) || !has_flag(item, "is_matched") ||
           (has_copy && (ends_with(path, ".jar") || ends_with(path, ".JAR")));
}

/* The real paths stand in for the spec's, which may have wildcards or pass through links that now
 * lead to the other version. */
bool code_restore(const DataDir *dir, const RunRow *row, const char *code, json_t *spec)
{
    json_t *whole = parse(code);
    json_t *entries = json_array();
    json_t *item;
    bool ok = whole && entries;
    bool can_name = true; /* A class path has no way to quote a path. */
    EACH_ITEM (item, whole) {
        json_t *path = json_object_get(item, "path");
        Path copy;
        const char *text = json_string_value(path);
        bool has_copy = !has_flag(item, "is_folder") && find_copy(dir, row, item, &copy);
        if (has_copy && artifact_at(dir, row, text))
            (void)!link(copy.text, text);
        if (may_name(spec, item, has_copy)) {
            ok = ok && json_array_append(entries, path) == 0;
            can_name &= !strchr(text, ':') && !ends_with(text, "/*");
        }
    }
    if (ok && can_name && json_array_size(entries) > 0)
        ok = (spec_text(spec, "jar") ? json_object_set(spec, "jar", json_array_get(entries, 0))
                                     : json_object_set(spec, "classpath", entries)) == 0;
    json_decref(entries);
    json_decref(whole);
    return ok;
}

json_t *code_copies(const DataDir *dir, const RunRow *row, const char *code, bool with_folders)
{
    json_t *whole = parse(code);
    json_t *copies = json_object();
    json_t *item;
    EACH_ITEM (item, whole) {
        bool is_folder = has_flag(item, "is_folder");
        Path copy;
        char key[PATH_MAX + 1];
        snprintf(key, sizeof key, "%s%s", spec_text(item, "path"), is_folder ? "/" : "");
        if ((!is_folder || with_folders) && find_copy(dir, row, item, &copy))
            json_object_set_new_nocheck(copies, key, json_string_nocheck(copy.text));
    }
    json_decref(whole);
    return copies;
}

static bool add_stamps(json_t *stamps, const char *code)
{
    json_t *whole = parse(code);
    json_t *item;
    bool ok = whole != NULL;
    EACH_ITEM (item, whole)
        ok = ok && json_object_set_new(stamps, spec_text(item, "stamp"), json_null()) == 0;
    json_decref(whole);
    return ok;
}

void code_prune(const DataDir *dir, const RunRow *row, const char *code, const json_t *others)
{
    json_t *stamps = json_object();
    bool is_whole = others && add_stamps(stamps, code);
    for (size_t i = 0; i < json_array_size(others); i++)
        is_whole = is_whole && add_stamps(stamps, json_string_value(json_array_get(others, i)));
    if (is_whole)
        code_store_prune(&(CodeStore){dir, row->program_id}, stamps);
    json_decref(stamps);
}
