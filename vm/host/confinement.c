#include "host/confinement.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/landlock.h"
#include "base/truncation.h"
#include "base/vector.h"
#include "classes/image.h"
#include "os/pathname.h"
#include "os/secret_file.h"
#include "runtime/isolate.h"
#include "runtime/resources/notices.h"

/* The paths that a confined isolate may use. Each is a location, as confinement_allows defines it.
 */
struct Confinement {
    Space *space; /* Holds all of it. */
    const FileGrant *grants;
    size_t count;
};

/* The host's file of secrets, as it was found when the host started. */
static SecretFile secrets;

int confinement_init(const char *secret_path)
{
    return secret_file_find(&secrets, secret_path);
}

const char *confinement_secret_path(void)
{
    return secrets.path;
}

/* ---- Entering ---- */

/* resolv.conf is often a link to somewhere else. */
static const FileGrant system_grants[] = {
    {"/bin", false},         {"/etc", false},     {"/etc/resolv.conf", false},
    {"/lib", false},         {"/lib64", false},   {"/proc", false},
    {"/sbin", false},        {"/sys", false},     {"/usr", false},
    {"/dev/full", true},     {"/dev/null", true}, {"/dev/random", false},
    {"/dev/urandom", false}, {"/dev/zero", true},
};

static const char *const path_properties[] = {
    "java.class.path",
    "jdk.boot.class.path.append",
    "jdk.module.path",
    "jdk.module.upgrade.path",
};

typedef struct {
    const Options *options;
    Space *space;
    FileGrant *grants;
    uint32_t count;
    uint32_t capacity;
    bool is_out_of_memory;
} Grants;

/* Grants the first length bytes of path, and returns their location. Grants nothing and returns
 * NULL if no such file exists. */
static const char *grant_part(Grants *all, const char *path, size_t length, bool is_writable)
{
    char absolute[PATH_MAX];
    char real[PATH_MAX];
    int size = snprintf(absolute, sizeof absolute, "%s/%.*s",
                        *path == '/' ? "" : all->options->spec.cwd, (int)length, path);
    if (size >= PATH_MAX || !realpath(absolute, real))
        return NULL;
    const char *location = space_copy(all->space, real, strlen(real) + 1);
    if (location && VECTOR_RESERVE(all->grants, all->capacity, all->count + 1))
        all->grants[all->count++] = (FileGrant){location, is_writable};
    else
        all->is_out_of_memory = true;
    return location;
}

static void grant(Grants *all, const char *path, bool is_writable)
{
    if (path)
        grant_part(all, path, strlen(path), is_writable);
}

static bool is_jar(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && strcasecmp(extension, ".jar") == 0;
}

/* Grants an entry of a class or module path. The jars in a folder may be symbolic links. Such a
 * link's target is granted only if it too is named as a jar, because an earlier run of the program
 * may have planted the link. */
static void grant_code(Grants *all, const char *entry, size_t length)
{
    length -= length && entry[length - 1] == '*';
    const char *location = grant_part(all, entry, length, false);
    DIR *folder = location ? opendir(location) : NULL;
    if (!folder)
        return;
    for (const struct dirent *file = readdir(folder); file; file = readdir(folder)) {
        char path[PATH_MAX];
        char real[PATH_MAX];
        if (file->d_type != DT_REG && is_jar(file->d_name) &&
            snprintf(path, sizeof path, "%s/%s", location, file->d_name) < PATH_MAX &&
            realpath(path, real) && is_jar(real))
            grant(all, real, false);
    }
    closedir(folder);
}

static void grant_code_list(Grants *all, const char *list)
{
    for (const char *end = NULL; list; list = *end ? end + 1 : NULL) {
        end = strchrnul(list, ':');
        grant_code(all, list, end - list);
    }
}

/* The kernel checks this too, but not for changes of attributes, watches or Unix sockets. */
static bool grants_allow(const Confinement *confinement, const char *location, FileUse use)
{
    for (size_t i = 0; i < confinement->count; i++) {
        const FileGrant *grant = &confinement->grants[i];
        if ((grant->is_writable || use == USE_READ) && pathname_after(location, grant->path))
            return true;
    }
    return false;
}

static bool is_named_as_code(const AtollSpec *spec, const char *path)
{
    for (size_t i = 0; i < spec->classpath.count; i++) {
        if (!strcmp(spec->classpath.items[i], path))
            return true;
    }
    return spec->jar && !strcmp(spec->jar, path);
}

static bool has_copy(const AtollSpec *spec, const char *path)
{
    for (size_t i = 0; path && i < spec->files.copies.count; i++) {
        if (!strcmp(spec->files.copies.items[i].key, path))
            return true;
    }
    return false;
}

/* A manifest can name any jar, so a copy is granted only if its original is. An original that the
 * spec names is granted by that name alone: for an earlier version it may be gone by now, or be a
 * link that the program has planted. */
static void grant_copies(Grants *all)
{
    const AtollSpec *spec = &all->options->spec;
    for (size_t i = 0; i < spec->files.copies.count; i++) {
        const AtollPair *copy = &spec->files.copies.items[i];
        if (is_named_as_code(spec, copy->key) &&
            VECTOR_RESERVE(all->grants, all->capacity, all->count + 1))
            all->grants[all->count++] = (FileGrant){copy->key, false};
        if (grants_allow(&(Confinement){NULL, all->grants, all->count}, copy->key, USE_READ))
            grant(all, copy->value, false);
    }
}

static void gather(Grants *all)
{
    const AtollSpec *spec = &all->options->spec;
    grant(all, spec->cwd, true);
    grant(all, spec->files.own_dir, true);
    for (size_t i = 0; i < spec->files.write.count; i++)
        grant(all, spec->files.write.items[i], true);
    for (size_t i = 0; i < spec->files.read.count; i++)
        grant(all, spec->files.read.items[i], false);
    for (size_t i = 0; i < COUNT_OF(system_grants); i++)
        grant(all, system_grants[i].path, system_grants[i].is_writable);
    grant(all, spec->allow_jni ? "/var/cache/fontconfig" : NULL, false);
    grant(all, image_jdk_dir(), false);
    grant(all, has_copy(spec, spec->jar) ? NULL : spec->jar, false);
    grant(all, spec->source_file, false);
    AtollStrings agents = all->options->agents;
    for (size_t i = 0; i < agents.count; i++)
        grant_part(all, agents.items[i], strcspn(agents.items[i], "="), false);
    for (size_t i = 0; i < spec->classpath.count; i++)
        grant_code_list(all,
                        has_copy(spec, spec->classpath.items[i]) ? NULL : spec->classpath.items[i]);
    for (size_t i = 0; i < COUNT_OF(path_properties); i++)
        grant_code_list(all, options_property(all->options, path_properties[i]));
    grant_copies(all);
}

int confinement_enter(Isolate *isolate)
{
    const Options *options = isolate->options;
    if (!options->spec.files.is_confined)
        return 0;
    Grants all = {.options = options, .space = space_new_private()};
    if (!all.space)
        return ENOMEM;
    gather(&all);
    Confinement confinement = {
        all.space, space_copy(all.space, all.grants, all.count * sizeof *all.grants), all.count};
    free(all.grants);
    bool is_whole = !all.is_out_of_memory && confinement.grants;
    isolate->resources.confinement =
        is_whole ? space_copy(all.space, &confinement, sizeof confinement) : NULL;
    if (!isolate->resources.confinement) {
        space_free(all.space);
        return ENOMEM;
    }
    int error = landlock_restrict(confinement.grants, confinement.count, NULL);
    bool needs_filter = options->spec.allow_jni && !landlock_covers_truncation();
    return !error && needs_filter ? truncation_restrict(true) : error;
}

void confinement_free(const Confinement *confinement)
{
    if (confinement)
        space_free(confinement->space);
}

/* ---- Deciding ---- */

/* The files under /proc/PID that may be read for any process or thread. None shows its memory,
 * environment or open files. */
static const char *const public_process_files[] = {
    "/cgroup", "/cmdline",   "/comm",   "/cpuset", "/exe",          "/io",   "/limits",
    "/maps",   "/mountinfo", "/mounts", "/net",    "/oom_score",    "/root", "/schedstat",
    "/smaps",  "/stat",      "/statm",  "/status", "/smaps_rollup",
};

static bool is_own_descriptor(const char *location)
{
    char folder[64];
    snprintf(folder, sizeof folder, "/proc/%d/task/%d", getpid(), gettid());
    const char *rest = pathname_after(location, folder);
    return rest && (pathname_after(rest, "/fd") || pathname_after(rest, "/fdinfo"));
}

static bool process_rules_allow(const char *location, FileUse use)
{
    const char *rest = pathname_after_number(location, "/proc");
    if (!rest)
        return strcmp(location, "/proc/kcore") != 0;
    if (use != USE_READ)
        return false;
    const char *of_thread = pathname_after_number(rest, "/task");
    rest = of_thread ? of_thread : rest;
    for (size_t i = 0; i < COUNT_OF(public_process_files); i++) {
        if (pathname_after(rest, public_process_files[i]))
            return true;
    }
    return !*rest || strcmp(rest, "/task") == 0 || is_own_descriptor(location);
}

static bool host_rules_allow(const AtollFiles *files, const char *location, FileUse use)
{
    if (!files->host_dir || (files->own_dir && pathname_after(location, files->own_dir)))
        return true;
    if (use == USE_ALTER && pathname_after(files->host_dir, location))
        return false; /* Renaming a folder above host_dir would get round these rules. */
    for (size_t i = 0; use == USE_READ && i < files->lent.count; i++) {
        if (strcmp(location, files->lent.items[i]) == 0)
            return true;
    }
    return !pathname_after(location, files->host_dir);
}

static bool secret_rules_allow(const char *location, FileUse use)
{
    return !secret_file_is_at(&secrets, location) &&
           (use != USE_ALTER || !secret_file_is_behind(&secrets, location));
}

bool confinement_finds_secrets(const char *location)
{
    struct stat status;
    return secrets.path && lstat(location, &status) == 0 &&
           secret_file_has_status(&secrets, &status);
}

static bool general_rules_allow(const Isolate *isolate, const char *location, FileUse use)
{
    return process_rules_allow(location, use) &&
           host_rules_allow(&isolate->options->spec.files, location, use) &&
           secret_rules_allow(location, use);
}

bool confinement_allows(const Isolate *isolate, const char *location, FileUse use)
{
    if (options_stand_alone(isolate->options))
        return true;
    return general_rules_allow(isolate, location, use) &&
           (!isolate->resources.confinement ||
            grants_allow(isolate->resources.confinement, location, use));
}

void confinement_notice(Isolate *isolate, const char *location, FileUse use)
{
    if (general_rules_allow(isolate, location, use) && !confinement_allows(isolate, location, use))
        notice_met(isolate, use == USE_READ ? MET_READ : MET_WRITE, location);
}

/* ---- Child processes ----
 *
 * A granted folder, such as /etc, may contain the host's folder or its file of secrets. Landlock
 * can exclude those only by granting their neighbours one by one, which also denies any file that
 * appears beside them later, such as a new /etc/hosts. So the isolate's own Landlock rules have no
 * such exceptions. They are added afresh for each child, on a thread that lives only to start that
 * child. */

typedef struct {
    const Isolate *isolate;
    int (*start)(void *argument);
    void *argument;
    SecretFile secrets;
    int result;
} ChildStart;

static Share judge_for_child(const void *context, const char *location, const struct stat *status)
{
    const ChildStart *child = context;
    const AtollFiles *files = &child->isolate->options->spec.files;
    if (!host_rules_allow(files, location, USE_READ) ||
        secret_file_is_at(&child->secrets, location) ||
        secret_file_has_status(&child->secrets, status))
        return SHARE_NONE;
    bool holds_host_dir = files->host_dir && pathname_after(files->host_dir, location);
    return holds_host_dir || secret_file_is_behind(&child->secrets, location) ? SHARE_SOME
                                                                              : SHARE_ALL;
}

static void *restrict_and_start(void *argument)
{
    ChildStart *child = argument;
    const Confinement *confinement = child->isolate->resources.confinement;
    int error = secret_file_find(&child->secrets, secrets.path);
    if (!error)
        error = landlock_restrict(confinement->grants, confinement->count,
                                  &(Exceptions){judge_for_child, child});
    if (!error && !landlock_covers_truncation())
        error = truncation_restrict(false);
    secret_file_free(&child->secrets);
    child->result = error ? error : child->start(child->argument);
    return NULL;
}

int confinement_start_child(const Isolate *isolate, int (*start)(void *argument), void *argument)
{
    enum { STACK_BYTES = 512 << 10 };
    if (!isolate->resources.confinement)
        return start(argument);
    ChildStart child = {isolate, start, .argument = argument};
    sigset_t signals;
    sigfillset(&signals);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    int error = pthread_attr_setsigmask_np(&attributes, &signals);
    if (!error)
        error = pthread_create(&thread, &attributes, restrict_and_start, &child);
    pthread_attr_destroy(&attributes);
    if (!error)
        pthread_join(thread, NULL);
    return error ? error : child.result;
}
