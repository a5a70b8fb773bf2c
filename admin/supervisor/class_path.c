#include "admin/supervisor/class_path.h"

#include "admin/supervisor/artifacts.h"
#include "admin/supervisor/launch.h"
#include "admin/supervisor/spec.h"
#include "admin/support/jar.h"
#include "admin/support/location.h"
#include "admin/support/manifest.h"
#include "base/text.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The program waits or its output does, so the work must stay short. */
enum { MAX_ENTRIES = 10000, MAX_MANIFEST_BYTES = 1 << 20, MAX_READ_BYTES = 128 << 20 };

typedef struct {
    const json_t *spec;
    const DataDir *dir;
    const RunRow *row;
    bool runs_boot_jar; /* A Spring Boot jar on the class path would load the jars in it. */
    json_t *names;      /* The set of the entries' names. */
    json_t *read_jars;  /* The set of the real paths of those whose manifests have been read. */
    /* A stack of what manifests name and is yet to be added, as pairs of a name and its jar. */
    json_t *pending;
    bool is_in_wildcard;
    json_t *found; /* NULL once it would be incomplete. */
    Batch *rows;
    int64_t count;
    int64_t allowance; /* For jar_open. */
    bool has_failed;
} Resolution;

/* Adds text to a set, and says whether it is new there. */
static bool is_first(Resolution *resolution, json_t *set, const char *text)
{
    if (resolution->has_failed || json_object_get(set, text))
        return false;
    resolution->has_failed = json_object_set_new_nocheck(set, text, json_null()) != 0;
    return !resolution->has_failed;
}

static void add_found(Resolution *resolution, const char *path, const char *origin)
{
    json_t *item = json_pack("{ss ss so*}", "path", path, "origin", origin, "is_matched",
                             resolution->is_in_wildcard ? json_true() : NULL);
    if (json_array_append_new(resolution->found, item) != 0) {
        json_decref(resolution->found);
        resolution->found = NULL;
    }
}

static void add_row(Resolution *resolution, ClassPathRow row)
{
    if (!is_first(resolution, resolution->names, row.name))
        return;
    if (strcmp(row.origin, FROM_NESTING) != 0)
        add_found(resolution, row.path, row.origin);
    Path texts[3];
    int64_t program_id = resolution->row->program_id;
    row.isolate_id = resolution->row->id;
    row.position = resolution->count++;
    row.path = artifact_source(row.path, program_id, &texts[0]);
    row.name = artifact_source(row.name, program_id, &texts[1]);
    row.parent = artifact_source(row.parent, program_id, &texts[2]);
    resolution->has_failed =
        resolution->count > MAX_ENTRIES || !batch_add(&resolution->rows, TABLE_CLASS_PATH, &row);
}

/* Adds the file at name, and gives its real path. False if there is no such file. */
static bool add_file(Resolution *resolution, Path name, const char *origin, const char *parent,
                     Path *real)
{
    bool exists = realpath(name.text, real->text) != NULL;
    location_tidy(&name);
    add_row(resolution, (ClassPathRow){.path = exists ? real->text : name.text,
                                       .name = name.text,
                                       .origin = origin,
                                       .parent = parent,
                                       .existed = exists});
    return exists;
}

/* ---- What a jar brings with it ---- */

typedef struct {
    Resolution *resolution;
    const char *jar;
} Nest;

static void add_nested(void *context, const char *name)
{
    const Nest *nest = context;
    Path path = location_join(nest->jar, INSIDE_JAR, name);
    add_row(nest->resolution, (ClassPathRow){.path = path.text,
                                             .name = path.text,
                                             .origin = FROM_NESTING,
                                             .parent = nest->jar,
                                             .existed = true});
}

/* Pushes the last reference first, so that the entries come in the order in which Java searches. */
static void push_references(Resolution *resolution, char *references, const char *base,
                            const char *jar)
{
    size_t depth = json_array_size(resolution->pending);
    char *rest;
    for (const char *reference = strtok_r(references, " \t\f", &rest);
         reference && !resolution->has_failed; reference = strtok_r(NULL, " \t\f", &rest)) {
        Path name;
        if (!location_resolve(reference, base, &name) ||
            json_object_get(resolution->names, name.text))
            continue;
        json_t *pair = json_pack("[oo]", json_string_nocheck(name.text), json_string_nocheck(jar));
        resolution->has_failed = json_array_insert_new(resolution->pending, depth, pair) != 0 ||
                                 json_array_size(resolution->pending) > MAX_ENTRIES;
    }
}

/* base is the name by which Java knows the jar. */
static void read_jar(Resolution *resolution, const char *real, const char *base, bool may_nest)
{
    if (!is_first(resolution, resolution->read_jars, real) ||
        !location_may_open(real, resolution->dir->root.text))
        return;
    JarFile *jar = jar_open(real, resolution->dir->root.text, &resolution->allowance);
    size_t size;
    char *manifest = jar ? jar_read(jar, MANIFEST_NAME, MAX_MANIFEST_BYTES, &size) : NULL;
    char *references = manifest ? manifest_attribute(manifest, "Class-Path") : NULL;
    char *folder = manifest && may_nest ? manifest_attribute(manifest, "Spring-Boot-Lib") : NULL;
    if (references)
        push_references(resolution, references, base, real);
    if (folder)
        jar_list(jar, folder, ".jar", add_nested, &(Nest){resolution, real});
    free(folder);
    free(references);
    free(manifest);
    jar_close(jar);
    resolution->has_failed |= resolution->allowance < 0;
}

/* ---- The class path ---- */

/* Java takes the real path of an entry of the class path, but follows no link in what a manifest
 * names. */
static void add_with_references(Resolution *resolution, Path name)
{
    Path real;
    if (add_file(resolution, name, FROM_CLASS_PATH, NULL, &real))
        read_jar(resolution, real.text, real.text, resolution->runs_boot_jar);
    for (size_t depth; !resolution->has_failed && (depth = json_array_size(resolution->pending));) {
        json_t *pair = json_incref(json_array_get(resolution->pending, depth - 1));
        json_array_remove(resolution->pending, depth - 1);
        name = location_join(json_string_value(json_array_get(pair, 0)), "", "");
        if (add_file(resolution, name, FROM_MANIFEST, json_string_value(json_array_get(pair, 1)),
                     &real))
            read_jar(resolution, real.text, name.text, false);
        json_decref(pair);
    }
}

typedef void EntryStep(Resolution *resolution, Path name);

/* False if the folder cannot be listed. */
static bool each_in_folder(Resolution *resolution, const char *folder, EntryStep *step)
{
    struct dirent **files = NULL;
    int count = scandir(folder, &files, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = files[i]->d_name;
        if (!resolution->has_failed && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            step(resolution, location_join(folder, "/", name));
        free(files[i]);
    }
    free(files);
    return count >= 0;
}

static void add_if_jar(Resolution *resolution, Path name)
{
    if (ends_with(name.text, ".jar") || ends_with(name.text, ".JAR"))
        add_with_references(resolution, name);
}

static void add_or_expand(Resolution *resolution, Path name)
{
    char *last = strrchr(name.text, '/') + 1;
    bool is_wildcard = !strcmp(last, "*");
    if (is_wildcard)
        *last = '\0';
    resolution->is_in_wildcard = is_wildcard;
    if (!is_wildcard || !each_in_folder(resolution, name.text, add_if_jar))
        add_with_references(resolution, name);
    resolution->is_in_wildcard = false;
}

/* ---- The module path ---- */

static bool is_module(const Path *name)
{
    return ends_with(name->text, ".jar") ||
           access(location_join(name->text, "/", "module-info.class").text, F_OK) == 0;
}

static void add_if_module(Resolution *resolution, Path name)
{
    Path real;
    if (is_module(&name))
        add_file(resolution, name, FROM_MODULE_PATH, NULL, &real);
}

static void add_modules(Resolution *resolution, Path name)
{
    Path real;
    if (is_module(&name) || !each_in_folder(resolution, name.text, add_if_module))
        add_file(resolution, name, FROM_MODULE_PATH, NULL, &real);
}

/* ---- The whole ---- */

static Path locate(const Resolution *resolution, const char *entry)
{
    return launch_locate(resolution->spec, resolution->dir, resolution->row, entry);
}

/* Takes a step for each part of a list with colons between. */
static void each_in_list(Resolution *resolution, const char *list, EntryStep *step)
{
    char *copy = strdup(list);
    resolution->has_failed |= !copy;
    char *rest = copy;
    for (const char *entry; !resolution->has_failed && (entry = strsep(&rest, ":"));)
        step(resolution, locate(resolution, entry));
    free(copy);
}

static void add_class_path(Resolution *resolution, const char *property)
{
    const char *jar = spec_text(resolution->spec, "jar");
    if (jar) {
        add_with_references(resolution, locate(resolution, jar));
    } else if (property) {
        each_in_list(resolution, property, add_with_references);
    } else {
        json_t *entries = launch_classpath(resolution->spec);
        resolution->has_failed |= !entries;
        for (size_t i = 0; i < json_array_size(entries); i++)
            each_in_list(resolution, json_string_value(json_array_get(entries, i)), add_or_expand);
        json_decref(entries);
    }
}

static void add_other(Resolution *resolution, const char *name, const char *origin)
{
    Path real;
    if (name && realpath(locate(resolution, name).text, real.text))
        add_found(resolution, real.text, origin);
}

static void add_all(Resolution *resolution, json_t *spec)
{
    AtollCodePaths paths;
    resolution->has_failed = !launch_find_code_paths(spec, &paths);
    add_class_path(resolution, paths.class_path);
    if (paths.module_path)
        each_in_list(resolution, paths.module_path, add_modules);
    free(paths.class_path);
    free(paths.module_path);
    const json_t *options = json_object_get(spec, "vm_options");
    for (size_t i = 0; i < json_array_size(options); i++) {
        Path jar;
        if (launch_find_agent(json_array_get(options, i), &jar))
            add_other(resolution, jar.text, FROM_AGENT);
    }
    add_other(resolution, spec_text(spec, "source_file"), FROM_SOURCE_FILE);
}

json_t *class_path_resolve(Store *store, json_t *spec, const DataDir *dir, const RunRow *row,
                           int64_t *rows)
{
    const char *main_class = spec_text(spec, "main_class");
    Resolution resolution = {
        .spec = spec,
        .dir = dir,
        .row = row,
        .runs_boot_jar =
            spec_text(spec, "jar") ||
            (main_class && !strncmp(main_class, BOOT_LAUNCHERS, strlen(BOOT_LAUNCHERS))),
        .names = json_object(),
        .read_jars = json_object(),
        .pending = json_array(),
        .found = json_array(),
        .allowance = MAX_READ_BYTES,
    };
    add_all(&resolution, spec);
    json_decref(resolution.names);
    json_decref(resolution.read_jars);
    json_decref(resolution.pending);
    if (resolution.has_failed || !store)
        batch_release(resolution.rows);
    else if (resolution.rows)
        store_add(store, resolution.rows);
    if (store)
        *rows = resolution.has_failed ? ATOLL_NEVER : resolution.count;
    if (!resolution.has_failed)
        return resolution.found;
    json_decref(resolution.found);
    return NULL;
}
