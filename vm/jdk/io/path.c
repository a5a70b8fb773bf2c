#include "jdk/io/path.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Unlike /proc/self, this shows the table of the calling thread. */
#define OWN_DESCRIPTORS "/proc/thread-self/fd"

static const struct {
    const char *host;
    const char *own;
} descriptor_paths[] = {
    {"/dev/stdin", OWN_DESCRIPTORS "/0"},  {"/dev/stdout", OWN_DESCRIPTORS "/1"},
    {"/dev/stderr", OWN_DESCRIPTORS "/2"}, {"/dev/fd", OWN_DESCRIPTORS},
    {"/proc/self/fd", OWN_DESCRIPTORS},    {"/proc/self/fdinfo", OWN_DESCRIPTORS "info"},
};

/* What follows in path, if that is prefix or lies under it; or else NULL. */
static const char *after(const char *path, const char *prefix)
{
    size_t length = strlen(prefix);
    bool matches = strncmp(path, prefix, length) == 0 && (!path[length] || path[length] == '/');
    return matches ? path + length : NULL;
}

static const char *or_empty(const char *path)
{
    return path ? path : "";
}

static const char *translate(Thread *t, int directory, const char *path)
{
    const AtollSpec *spec = isolate_spec(t);
    if (spec->foreground || !*path || (*path != '/' && directory != AT_FDCWD))
        return path;
    if (*path != '/')
        path = or_empty(scratch_printf(t, "%s/%s", spec->cwd[1] ? spec->cwd : "", path));

    const char *rest = after(path, "/proc/self/cwd");
    if (rest)
        return or_empty(scratch_printf(t, "%s%s", spec->cwd, rest));
    for (size_t i = 0; i < COUNT_OF(descriptor_paths); i++) {
        rest = after(path, descriptor_paths[i].host);
        if (rest)
            return or_empty(scratch_printf(t, "%s%s", descriptor_paths[i].own, rest));
    }
    return path;
}

/* The descriptor that a translated path names, if its output goes to the host; or else -1. */
static int captured_descriptor(const Thread *t, const char *path)
{
    const char *rest = after(path, OWN_DESCRIPTORS);
    if (!rest || !*rest || !isdigit((unsigned char)rest[1]))
        return -1;
    char *end;
    long fd = strtol(rest + 1, &end, 10);
    return !*end && fd <= INT32_MAX && stdio_is_captured(t, (int)fd) ? (int)fd : -1;
}

const char *path_resolve_at(Thread *t, int directory, const char *path)
{
    path = translate(t, directory, path);
    int fd = captured_descriptor(t, path);
    return fd < 0 ? path
                  : or_empty(scratch_printf(t, OWN_DESCRIPTORS "/%d", stdio_stand_in(t, fd)));
}

const char *path_resolve(Thread *t, const char *path)
{
    return path_resolve_at(t, AT_FDCWD, path);
}

const char *path_from_string(Thread *t, Handle string)
{
    if (!exception_require(t, string))
        return "";
    return path_resolve(t, or_empty(string_to_utf8(t, handle_get(string), NULL)));
}

int path_open(Thread *t, int directory, const char *path, int flags, mode_t mode)
{
    path = translate(t, directory, path);
    int captured = captured_descriptor(t, path);
    if (captured >= 0 && !(flags & (O_EXCL | O_DIRECTORY)))
        return stdio_dup(t, captured);
    if ((flags & (O_CREAT | O_TRUNC)) && !stdio_has_room(t))
        return -1;
    return stdio_admit(t, SYSTEM_CALL(t, openat(directory, path, flags | O_CLOEXEC, mode)));
}
