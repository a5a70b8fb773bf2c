#include "runtime/resources/places.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/vector.h"
#include "os/clock.h"
#include "os/pathname.h"
#include "runtime/isolate.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

bool aliases_add(Aliases *aliases, const char *named, const char *actual)
{
    if (strcmp(named, actual) == 0)
        return true;
    PathAlias alias = {strdup(named), strdup(actual)};
    if (alias.named && alias.actual &&
        VECTOR_RESERVE(aliases->items, aliases->capacity, aliases->count + 1)) {
        aliases->items[aliases->count++] = alias;
        return true;
    }
    free(alias.named);
    free(alias.actual);
    return false;
}

void aliases_clear(Aliases *aliases)
{
    for (uint32_t i = 0; i < aliases->count; i++) {
        free(aliases->items[i].named);
        free(aliases->items[i].actual);
    }
    free(aliases->items);
    *aliases = (Aliases){0};
}

/* The last goes first, since a temporary file may lie in a folder that has an alias too. */
static const char *exchange(const Aliases *aliases, bool to_actual, const char *path, char *buffer)
{
    for (uint32_t i = aliases->count; i-- > 0;) {
        const PathAlias *alias = &aliases->items[i];
        const char *rest = pathname_after(path, to_actual ? alias->named : alias->actual);
        if (rest)
            return snprintf(buffer, PATH_MAX, "%s%s", to_actual ? alias->actual : alias->named,
                            rest) < PATH_MAX
                       ? buffer
                       : "";
    }
    return path;
}

const char *aliases_actual(const Aliases *aliases, const char *path, char buffer[PATH_MAX])
{
    return exchange(aliases, true, path, buffer);
}

const char *aliases_named(const Aliases *aliases, const char *path, char buffer[PATH_MAX])
{
    return exchange(aliases, false, path, buffer);
}

static int compare_with_key(const void *path, const void *pair)
{
    return strcmp(path, ((const AtollPair *)pair)->key);
}

const AtollPair *places_find_copy(const AtollFiles *files, const char *path)
{
    AtollPairs copies = files->copies;
    if (!copies.count || strstr(path, "/../"))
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

/* ---- States ---- */

bool places_are_volatile(const char *path)
{
    return pathname_after(path, "/proc") || pathname_after(path, "/sys") ||
           (pathname_after(path, "/dev") && !pathname_after(path, "/dev/shm"));
}

static bool read_status(const char *path, int flags, struct statx *status)
{
    return statx(AT_FDCWD, path, flags, STATX_BASIC_STATS | STATX_BTIME, status) == 0;
}

static int64_t to_ns(struct statx_timestamp time)
{
    return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static void describe(FileState *state, const struct statx *status)
{
    state->mode = status->stx_mode;
    state->device = makedev(status->stx_dev_major, status->stx_dev_minor);
    state->inode = status->stx_ino;
    state->size = status->stx_size;
    state->modified_ns = to_ns(status->stx_mtime);
}

static void prefer_copy(FileState *state, const AtollPair *pair, const char *path)
{
    char copy[PATH_MAX];
    const char *below = path + strlen(pair->key);
    struct statx status;
    if (snprintf(copy, sizeof copy, "%s%s%s", pair->value, *below ? "/" : "", below) >= PATH_MAX ||
        !read_status(copy, 0, &status))
        return;
    FileState original = *state;
    const char *stamp = basename(pair->value);
    describe(state, &status);
    state->copy = hash_words(stamp, strcspn(stamp, ".")) | 1;
    bool is_younger =
        !(status.stx_mask & STATX_BTIME) || original.changed_ns <= to_ns(status.stx_btime);
    state->is_copy_stale =
        state->size != original.size || state->modified_ns != original.modified_ns || !is_younger;
}

static uint64_t hash_link(const char *path)
{
    char target[PATH_MAX];
    ssize_t size = readlink(path, target, sizeof target);
    return size > 0 ? hash_words(target, (size_t)size) | 1 : 0;
}

FileState places_state(const Isolate *isolate, const char *path, bool may_use_copy)
{
    const AtollSpec *spec = &isolate->options->spec;
    char buffer[PATH_MAX];
    path = aliases_actual(&isolate->snapshot.aliases, path, buffer);
    FileState state = {0};
    struct statx status;
    bool exists = read_status(path, AT_SYMLINK_NOFOLLOW, &status);
    if (exists && S_ISLNK(status.stx_mode)) {
        state.link = hash_link(path);
        exists = read_status(path, 0, &status);
    }
    if (exists) {
        describe(&state, &status);
        state.original_inode = status.stx_ino;
        /* An artifact never changes, but each link to it sets this time. */
        bool is_artifact =
            spec->snapshot.artifact_dir && pathname_after(path, spec->snapshot.artifact_dir);
        state.changed_ns = is_artifact ? 0 : to_ns(status.stx_ctime);
    }
    const AtollPair *pair = may_use_copy ? places_find_copy(&spec->files, path) : NULL;
    /* A jar is opened where its path leads. */
    char real[PATH_MAX];
    if (!pair && may_use_copy && spec->files.copies.count && S_ISREG(state.mode) &&
        (state.link || ends_with(path, ".jar")) && realpath(path, real))
        pair = places_find_copy(&spec->files, path = real);
    if (pair)
        prefer_copy(&state, pair, path);
    return state;
}

/* Devices are numbered anew at each boot, so they do not count. */
bool file_state_equals(const FileState *a, const FileState *b)
{
    if (a->copy && b->copy)
        return a->copy == b->copy;
    return !a->is_copy_stale && !b->is_copy_stale && a->link == b->link &&
           (a->mode & S_IFMT) == (b->mode & S_IFMT) && a->size == b->size &&
           a->modified_ns == b->modified_ns && a->original_inode == b->original_inode &&
           a->changed_ns == b->changed_ns;
}

uint64_t places_digest(int fd, OutBytes *copy)
{
    if (fd < 0)
        return 0;
    fcntl(fd, F_SETFL, O_NOATIME); /* The program may look. Only the file's owner is allowed. */
    char piece[32 << 10];
    uint64_t digest = 0;
    ssize_t count = 0;
    while ((count = read(fd, piece, sizeof piece)) > 0) {
        digest = hash_long(digest, piece, (size_t)count);
        if (copy)
            out_bytes_add(copy, piece, (size_t)count);
    }
    close(fd);
    return count < 0 ? 0 : digest | 1;
}
