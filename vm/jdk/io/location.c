#include "jdk/io/location.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "host/confinement.h"
#include "jdk/io/system.h"
#include "os/pathname.h"

enum { MAX_LINKS = 40 }; /* As in the kernel. */

typedef struct {
    const Thread *thread;
    Location *location; /* Its path is how far the walk has come, and empty at the root. */
    char *rest;         /* What is left to walk. It lies at the end of the `ahead` buffer. */
    char ahead[2 * PATH_MAX];
    int links;
} Walk;

bool location_is_plain(const char *path)
{
    if (*path != '/' || pathname_after(path, "/proc"))
        return false;
    for (const char *slash = path; slash; slash = strchr(slash + 1, '/')) {
        if (pathname_after(slash + 1, "") || pathname_after(slash, "/.") ||
            pathname_after(slash, "/.."))
            return false;
    }
    return true;
}

static int fail(int error)
{
    errno = error;
    return -1;
}

/* Puts a path before what is left to walk. */
static int push(Walk *walk, const char *path)
{
    size_t length = strlen(path);
    if (length > (size_t)(walk->rest - walk->ahead))
        return fail(ENAMETOOLONG);
    walk->rest = memcpy(walk->rest - length, path, length);
    if (*path == '/')
        *walk->location->path = '\0';
    return 0;
}

static void step_back(Walk *walk)
{
    char *slash = strrchr(walk->location->path, '/');
    if (slash)
        *slash = '\0';
}

static int follow(Walk *walk, const char *target)
{
    step_back(walk);
    return ++walk->links > MAX_LINKS ? fail(ELOOP) : push(walk, target);
}

/* The path that the isolate gets in place of /proc/<its own id>, or of fd, fdinfo or cwd in the
 * host's /proc folder. NULL for any other path. */
static const char *own_counterpart(const Thread *t, const char *path)
{
    const char *name = pathname_after_number(path, "/proc");
    if (!name)
        return NULL;
    long pid = strtol(path + strlen("/proc/"), NULL, 10);
    if (pid != getpid())
        return pid == t->isolate->resources.pid.number ? "/proc/self" : NULL;
    if (strcmp(name, "/cwd") == 0)
        return options_stand_alone(t->isolate->options) ? NULL : isolate_spec(t)->cwd;
    return strcmp(name, "/fd") == 0       ? "/proc/thread-self/fd"
           : strcmp(name, "/fdinfo") == 0 ? "/proc/thread-self/fdinfo"
                                          : NULL;
}

/* The descriptor that a link under /proc stands for, if the link's target cannot be used as a path.
 * Otherwise -1. */
static int nameless_descriptor(const Thread *t, const char *link, const char *target)
{
    const char *name = strstr(link, "/fd/");
    if (!name || !pathname_after_number(link, "/proc"))
        return -1;
    int fd = (int)strtol(name + strlen("/fd/"), NULL, 10);
    const char *note = strrchr(target, ' ');
    bool is_nameless = *target != '/' || (note && strcmp(note, " (deleted)") == 0);
    return is_nameless || stdio_is_captured(t, fd) ? fd : -1;
}

/* Deals with the name that has just been added to the location. */
static int examine(Walk *walk, bool is_last)
{
    const Thread *t = walk->thread;
    const char *path = walk->location->path;
    const char *counterpart = own_counterpart(t, path);
    if (counterpart)
        return follow(walk, counterpart);
    if (pathname_after_number(path, "/proc") && !confinement_allows(t->isolate, path, USE_READ))
        return fail(EACCES);

    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target - 1);
    if (length < 0)
        return errno == EINVAL || (errno == ENOENT && is_last) ? 0 : -1;
    target[length] = '\0';
    if (!is_last)
        return follow(walk, target);

    walk->location->descriptor = nameless_descriptor(t, path, target);
    if (walk->location->descriptor >= 0)
        return 0;
    /* The kernel may forbid following the link: see protected_symlinks in proc(5). */
    return access(path, F_OK) < 0 && errno == EACCES ? -1 : follow(walk, target);
}

static int step(Walk *walk, bool follows_last)
{
    char *path = walk->location->path;
    size_t used = strlen(path);
    size_t length = strcspn(walk->rest, "/");
    if (used + 1 + length >= PATH_MAX)
        return fail(ENAMETOOLONG);
    char *name = stpcpy(path + used, "/");
    *(char *)mempcpy(name, walk->rest, length) = '\0';
    walk->rest += length;

    bool is_parent = strcmp(name, "..") == 0;
    if (is_parent || strcmp(name, ".") == 0) {
        if (access(path, F_OK) < 0)
            return -1; /* The path so far is not a folder. */
        step_back(walk);
        if (is_parent)
            step_back(walk);
        return 0;
    }
    bool is_last = !walk->rest[strspn(walk->rest, "/")];
    return is_last && !follows_last ? 0 : examine(walk, is_last);
}

int location_find(const Thread *t, int directory, const char *path, bool follows_last,
                  Location *location)
{
    if (!*path || strlen(path) >= PATH_MAX)
        return fail(*path ? ENAMETOOLONG : ENOENT);
    Walk walk; /* Not zeroed, so that the large buffer's stack pages stay untouched. */
    walk.thread = t;
    walk.location = location;
    walk.rest = walk.ahead + sizeof walk.ahead - 1;
    *walk.rest = '\0';
    walk.links = 0;
    location->descriptor = -1;

    int result = push(&walk, path);
    if (*path != '/') {
        char start[64];
        snprintf(start, sizeof start, "/proc/thread-self/fd/%d/", directory);
        result = push(&walk, start);
    }
    while (result == 0 && *(walk.rest += strspn(walk.rest, "/")))
        result = step(&walk, follows_last);
    if (!*location->path)
        strcpy(location->path, "/");
    return result;
}
