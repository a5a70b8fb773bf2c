#include "admin/supervisor/launch.h"

#include "admin/supervisor/artifacts.h"
#include "admin/supervisor/folders.h"
#include "admin/supervisor/jdk.h"
#include "admin/supervisor/quarantine.h"
#include "admin/supervisor/spec.h"
#include "admin/support/error.h"
#include "admin/support/jar.h"
#include "admin/support/mark.h"
#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A VM spec that borrows its text from the JSON, and owns the arrays that point to it. */
typedef struct {
    AtollSpec spec;
    json_t *classpath;
    const char **strings;
    size_t string_count;
    AtollPair *pairs;
    size_t pair_count;
} Translation;

static AtollStrings take_strings(Translation *translation, const json_t *array)
{
    AtollStrings strings = {translation->strings + translation->string_count,
                            json_array_size(array)};
    for (size_t i = 0; i < strings.count; i++)
        translation->strings[translation->string_count++] =
            json_string_value(json_array_get(array, i));
    return strings;
}

static AtollPairs take_pairs(Translation *translation, json_t *map)
{
    AtollPairs pairs = {translation->pairs + translation->pair_count, json_object_size(map)};
    for (void *at = json_object_iter(map); at; at = json_object_iter_next(map, at))
        translation->pairs[translation->pair_count++] =
            (AtollPair){json_object_iter_key(at), json_string_value(json_object_iter_value(at))};
    return pairs;
}

static uint64_t limit(const json_t *spec, const char *name)
{
    return (uint64_t)json_integer_value(json_object_get(json_object_get(spec, "limits"), name));
}

static bool allows(const json_t *spec, const char *name)
{
    return json_is_true(json_object_get(json_object_get(spec, "allow"), name));
}

json_t *launch_classpath(const json_t *spec)
{
    json_t *given = json_object_get(spec, "classpath");
    const char *rest = spec_text(json_object_get(spec, "env"), "CLASSPATH");
    if (json_array_size(given) > 0 || spec_text(spec, "jar"))
        return json_incref(given);
    if (!rest && !spec_text(spec, "module"))
        rest = ".";
    json_t *entries = json_array();
    for (const char *end; rest; rest = *end ? end + 1 : NULL) {
        end = strchrnul(rest, ':');
        if (json_array_append_new(entries, json_stringn(rest, (size_t)(end - rest))) != 0) {
            json_decref(entries);
            return NULL;
        }
    }
    return entries;
}

/* Free the translation whether or not this succeeds. */
static bool translate(Translation *translation, json_t *spec, const char *default_cwd,
                      AtollError *error)
{
    json_t *classpath = launch_classpath(spec);
    const json_t *args = json_object_get(spec, "args");
    const json_t *options = json_object_get(spec, "vm_options");
    json_t *properties = json_object_get(spec, "properties");
    json_t *env = json_object_get(spec, "env");
    const json_t *readable = spec_allowed_paths(spec, "read");
    const json_t *writable = spec_allowed_paths(spec, "write");
    size_t string_count = json_array_size(classpath) + json_array_size(args) +
                          json_array_size(options) + json_array_size(readable) +
                          json_array_size(writable);
    size_t pair_count = json_object_size(properties) + json_object_size(env);
    *translation = (Translation){.classpath = classpath};
    translation->strings = calloc(string_count + 1, sizeof *translation->strings);
    translation->pairs = calloc(pair_count + 1, sizeof *translation->pairs);
    if (!classpath || !translation->strings || !translation->pairs)
        return error_set(error, "out of memory");

    AtollSpec *out = &translation->spec;
    *out = (AtollSpec){
        .main_class = spec_text(spec, "main_class"),
        .jar = spec_text(spec, "jar"),
        .module = spec_text(spec, "module"),
        .source_file = spec_text(spec, "source_file"),
        .release = ATOLL_ANY_RELEASE,
        .cwd = spec_text(spec, "cwd") ? spec_text(spec, "cwd") : default_cwd,
        .stdin_data = spec_text(spec, "stdin"),
        .stdin_size = json_string_length(json_object_get(spec, "stdin")),
        .limits =
            {
                .heap_bytes = limit(spec, "heap_bytes"),
                .native_bytes = limit(spec, "native_bytes"),
                .metaspace_bytes = limit(spec, "metaspace_bytes"),
                .stack_bytes = limit(spec, "stack_bytes"),
                .threads = (uint32_t)limit(spec, "threads"),
                .open_files = (uint32_t)limit(spec, "open_files"),
                .cpu_percent = (uint32_t)limit(spec, "cpu_percent"),
                .wall_seconds = (uint32_t)limit(spec, "wall_seconds"),
            },
        .idle_seconds = (uint32_t)json_integer_value(json_object_get(spec, "idle_seconds")),
        .allow_exec = allows(spec, "exec"),
        .allow_jni = allows(spec, "jni"),
        .files.has_own_temp = spec_is_confined(spec),
        .files.is_confined = spec_is_confined(spec),
    };
    out->classpath = take_strings(translation, classpath);
    out->args = take_strings(translation, args);
    out->vm_options = take_strings(translation, options);
    out->files.read = take_strings(translation, readable);
    out->files.write = take_strings(translation, writable);
    out->properties = take_pairs(translation, properties);
    out->env = take_pairs(translation, env);
    return true;
}

static void translation_free(Translation *translation)
{
    json_decref(translation->classpath);
    free(translation->strings);
    free(translation->pairs);
}

bool launch_check_options(json_t *spec, const JdkMenu *menu, AtollError *error)
{
    Translation translation;
    JdkMenu named = {{spec_jdk(spec)}, 1};
    bool ok = translate(&translation, spec, "/", error) &&
              jdk_check_options(spec_jdk(spec) ? &named : menu, &translation.spec, error);
    translation_free(&translation);
    return ok;
}

bool launch_find_code_paths(json_t *spec, AtollCodePaths *paths)
{
    Translation translation;
    AtollError unused;
    *paths = (AtollCodePaths){0};
    bool ok = translate(&translation, spec, "/", &unused) &&
              atoll_spec_code_paths(&translation.spec, paths);
    translation_free(&translation);
    return ok;
}

static bool set_default(json_t *spec, const char *name, uint64_t value)
{
    return !value || json_object_set_new(json_object_get(spec, "limits"), name,
                                         json_integer((json_int_t)value)) == 0;
}

bool launch_add_default_limits(json_t *spec, AtollError *error)
{
    Translation translation;
    bool ok = translate(&translation, spec, "/", error);
    AtollLimits defaults = ok ? atoll_spec_defaults(&translation.spec) : (AtollLimits){0};
    translation_free(&translation);
    ok = ok && set_default(spec, "heap_bytes", defaults.heap_bytes) &&
         set_default(spec, "native_bytes", defaults.native_bytes) &&
         set_default(spec, "metaspace_bytes", defaults.metaspace_bytes) &&
         set_default(spec, "stack_bytes", defaults.stack_bytes) &&
         set_default(spec, "threads", defaults.threads) &&
         set_default(spec, "open_files", defaults.open_files);
    return ok || error_set(error, "out of memory");
}

/* As in java, a folder on the class path need not exist. */
static bool names_jar(const char *entry)
{
    const char *extension = strrchr(entry, '.');
    return artifact_name(entry) || (extension && !strcmp(extension, ".jar"));
}

bool launch_find_agent(const json_t *option, Path *jar)
{
    static const char prefix[] = "-javaagent:";
    const char *text = json_string_value(option);
    if (!starts_with(text, prefix))
        return false;
    text += strlen(prefix);
    snprintf(jar->text, sizeof jar->text, "%.*s", (int)strcspn(text, "="), text);
    return true;
}

bool launch_names_files(const json_t *spec)
{
    const json_t *options = json_object_get(spec, "vm_options");
    for (size_t i = 0; i < json_array_size(options); i++) {
        Path jar;
        if (launch_find_agent(json_array_get(options, i), &jar))
            return true;
    }
    const json_t *classpath = json_object_get(spec, "classpath");
    for (size_t i = 0; i < json_array_size(classpath); i++) {
        if (names_jar(json_string_value(json_array_get(classpath, i))))
            return true;
    }
    return spec_text(spec, "cwd") || spec_text(spec, "jar") || spec_text(spec, "source_file") ||
           spec_is_confined(spec);
}

/* Returns 0, or what is wrong as an errno. */
typedef int FileCheck(const char *path);

static int check_readable(const char *path)
{
    return access(path, R_OK) == 0 ? 0 : errno;
}

/* A folder passes too, since an unpacked jar may keep its .jar name. */
static int check_entry(const char *path)
{
    int cause = jar_check_file(path);
    return cause == EISDIR ? 0 : cause;
}

typedef struct {
    const char *cwd;
    const DataDir *dir;
    int64_t program_id;
} Surroundings;

static bool check_file(const char *field, const char *path, FileCheck *check,
                       const Surroundings *where, AtollError *error)
{
    if (!path)
        return true;
    const char *artifact = artifact_name(path);
    if (artifact)
        return artifact_is_available(where->dir, where->program_id, artifact) ||
               error_set(error, "%s: no artifact is named '%s'", field, artifact);
    if (*path != '/' && !where->cwd)
        return error_set(error, "%s: %s is a relative path, and the spec has no cwd", field, path);

    char absolute[2 * PATH_MAX];
    snprintf(absolute, sizeof absolute, "%s%s%s", *path == '/' ? "" : where->cwd,
             *path == '/' ? "" : "/", path);
    int cause = check(absolute);
    return !cause ||
           error_set(error, "%s: %s: %s", field,
                     cause == ENOEXEC ? "Invalid or corrupt jarfile" : strerror(cause), absolute);
}

static bool check_files(const char *field, const json_t *paths, const Surroundings *where,
                        AtollError *error)
{
    for (size_t i = 0; i < json_array_size(paths); i++) {
        if (!check_file(field, json_string_value(json_array_get(paths, i)), check_readable, where,
                        error))
            return false;
    }
    return true;
}

static bool check_agents(const json_t *options, const Surroundings *where, AtollError *error)
{
    for (size_t i = 0; i < json_array_size(options); i++) {
        Path jar;
        if (!launch_find_agent(json_array_get(options, i), &jar))
            continue;
        if (artifact_name(jar.text))
            return error_set(error, "-javaagent: an agent cannot be an artifact; give a path");
        if (!check_file("-javaagent", jar.text, jar_check_file, where, error))
            return false;
    }
    return true;
}

bool launch_check_files(const json_t *spec, const DataDir *dir, int64_t program_id,
                        AtollError *error)
{
    Surroundings where = {spec_text(spec, "cwd"), dir, program_id};
    if (!check_file("cwd", where.cwd ? "." : NULL, check_readable, &where, error) ||
        !check_file("jar", spec_text(spec, "jar"), jar_check_file, &where, error) ||
        !check_file("source_file", spec_text(spec, "source_file"), check_readable, &where, error) ||
        !check_agents(json_object_get(spec, "vm_options"), &where, error) ||
        !check_files("allow.read", spec_allowed_paths(spec, "read"), &where, error) ||
        !check_files("allow.write", spec_allowed_paths(spec, "write"), &where, error))
        return false;
    const json_t *classpath = json_object_get(spec, "classpath");
    for (size_t i = 0; i < json_array_size(classpath); i++) {
        const char *entry = json_string_value(json_array_get(classpath, i));
        if (names_jar(entry) && !check_file("classpath", entry, check_entry, &where, error))
            return false;
    }
    return true;
}

Path launch_locate(const json_t *spec, const DataDir *dir, const RunRow *row, const char *path)
{
    Path own = folder_path(dir, row->name, row->id);
    const char *cwd = spec_text(spec, "cwd") ? spec_text(spec, "cwd") : own.text;
    Path result;
    if (snprintf(result.text, sizeof result.text, "%s%s%s", *path == '/' ? "" : cwd,
                 *path == '/' ? "" : "/", path) >= (int)sizeof result.text)
        result = (Path){"/"};
    return result;
}

static bool link_artifact(json_t *path, json_t *lent, const DataDir *dir, int64_t program_id)
{
    const char *name = artifact_name(json_string_value(path));
    if (!name)
        return true;
    Path upload = artifact_path(dir, name);
    return json_string_set_nocheck(path, artifact_kept_path(dir, program_id, name).text) == 0 &&
           (!lent || (json_array_append_new(lent, json_string_nocheck(upload.text)) == 0 &&
                      json_array_append(lent, path) == 0));
}

bool launch_link_artifacts(json_t *spec, const DataDir *dir, int64_t program_id, json_t *lent)
{
    bool ok = link_artifact(json_object_get(spec, "jar"), lent, dir, program_id);
    const json_t *classpath = json_object_get(spec, "classpath");
    for (size_t i = 0; ok && i < json_array_size(classpath); i++)
        ok = link_artifact(json_array_get(classpath, i), lent, dir, program_id);
    return ok;
}

static bool name_upload(json_t *path, const DataDir *dir)
{
    const char *name = artifact_name(json_string_value(path));
    return !name || json_string_set_nocheck(path, artifact_path(dir, name).text) == 0;
}

bool launch_check_jdk(const json_t *spec, const Supervisor *supervisor, AtollError *error)
{
    const DataDir *dir = supervisor->dir;
    json_t *copy = json_deep_copy(spec);
    const json_t *classpath = json_object_get(copy, "classpath");
    bool ok = copy && name_upload(json_object_get(copy, "jar"), dir);
    for (size_t i = 0; ok && i < json_array_size(classpath); i++)
        ok = name_upload(json_array_get(classpath, i), dir);
    Path own = folder_path(dir, spec_text(spec, "name"), 0);
    Translation translation = {0};
    ok = ok ? translate(&translation, copy, own.text, error) : error_set(error, "out of memory");
    translation.spec.files.host_dir = dir->root.text;
    ok = ok && jdk_choose(&supervisor->menu, spec_jdk(spec), &translation.spec, error);
    translation_free(&translation);
    json_decref(copy);
    return ok;
}

/* No user can give a cell a name that has a slash. */
static Lodging choose_lodging(const Run *run, const json_t *spec, const AtollSpec *out,
                              char *own_name, size_t capacity)
{
    const DataDir *dir = run->supervisor->dir;
    const AtollJdks *jdks = run->supervisor->jdks;
    const AtollJdk *jdk = atoll_jdk_of_release(jdks, out->release);
    if (spec_text(spec, "cell"))
        return (Lodging){spec_text(spec, "cell"), jdk, false};
    snprintf(own_name, capacity, "isolate/%lld", (long long)run->row.id);
    if (allows(spec, "jni"))
        return (Lodging){own_name, jdk, false};
    if (quarantine_holds(dir, out->fingerprint)) {
        log_line("isolate %lld runs in a cell, since its program has crashed the server or a JDK's "
                 "cell; to undo that, remove %s",
                 (long long)run->row.id,
                 mark_path(dir, MARK_CRASHED, (int64_t)out->fingerprint).text);
        return (Lodging){own_name, jdk, false};
    }
    snprintf(own_name, capacity, "jdk/%d", jdk->release);
    return jdk == jdks->items ? (Lodging){.jdk = jdk} : (Lodging){own_name, jdk, true};
}

static int by_key(const void *a, const void *b)
{
    return strcmp(((const AtollPair *)a)->key, ((const AtollPair *)b)->key);
}

/* The copies are lent too, since a cell's fence lets only those files through. */
static bool add_files(Translation *translation, AtollFiles *files, const LaunchExtras *extras)
{
    size_t count = json_object_size(extras->copies);
    translation->strings = calloc(json_array_size(extras->lent) + count + 1, sizeof(char *));
    translation->pairs = calloc(count + 1, sizeof(AtollPair));
    if (!translation->strings || !translation->pairs)
        return false;
    files->lent = take_strings(translation, extras->lent);
    files->copies = take_pairs(translation, extras->copies);
    qsort(translation->pairs, count, sizeof(AtollPair), by_key);
    for (size_t i = 0; i < count; i++)
        translation->strings[files->lent.count++] = translation->pairs[i].value;
    return true;
}

static Guest *start_guest(Run *run, const json_t *spec, AtollSpec *out, AtollError *error)
{
    Caller *caller = run->caller;
    if (caller && !caller_fill_spec(caller, out)) {
        error_set(error, "out of memory");
        return NULL;
    }
    const JdkMenu *menu = caller ? caller_menu(caller) : &run->supervisor->menu;
    run->papers.is_misfit = !jdk_choose(menu, spec_jdk(spec), out, error);
    if (run->papers.is_misfit)
        return NULL;
    if (caller)
        caller_fit_home(caller, out);
    char own_name[32];
    return guest_start(run->supervisor->cells,
                       choose_lodging(run, spec, out, own_name, sizeof own_name), out, run, error);
}

Guest *launch_start(Run *run, json_t *spec, const LaunchExtras *extras, AtollError *error)
{
    const DataDir *dir = run->supervisor->dir;
    const RunRow *row = &run->row;
    Path own = folder_path(dir, row->name, row->id);
    Translation translation;
    Translation files = {0};
    AtollSpec *out = &translation.spec;
    Guest *guest = NULL;
    if (translate(&translation, spec, own.text, error) &&
        (add_files(&files, &out->files, extras) || error_set(error, "out of memory"))) {
        char label[256];
        snprintf(label, sizeof label, "%lld (%s)", (long long)row->id,
                 row->name ? row->name : "unnamed");
        out->label = label;
        out->files.host_dir = dir->root.text;
        out->files.own_dir = own.text;
        out->stdin_fd = run->input ? run->input->source : 0;
        out->fingerprint = extras->fingerprint;
        out->port_line = run->port_line;
        out->snapshot = extras->snapshot;
        guest = start_guest(run, spec, out, error);
    }
    if (run->caller)
        caller_forget_command(run->caller);
    translation_free(&translation);
    translation_free(&files);
    return guest;
}
