#include "jdk/io/path.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "host/confinement.h"
#include "jdk/io/code_copies.h"
#include "jdk/io/location.h"
#include "jdk/io/own_process.h"
#include "jdk/io/tracking.h"
#include "os/pathname.h"

/* Unlike /proc/self/fd, this shows the descriptor table of the calling thread. */
#define OWN_DESCRIPTORS "/proc/thread-self/fd"

static const struct {
    const char *host;
    const char *own;
} descriptor_paths[] = {
    {"/dev/stdin", OWN_DESCRIPTORS "/0"},  {"/dev/stdout", OWN_DESCRIPTORS "/1"},
    {"/dev/stderr", OWN_DESCRIPTORS "/2"}, {"/dev/fd", OWN_DESCRIPTORS},
    {"/proc/self/fd", OWN_DESCRIPTORS},    {"/proc/self/fdinfo", OWN_DESCRIPTORS "info"},
};

static const char *or_empty(const char *path)
{
    return path ? path : "";
}

static const char *follow_aliases(Thread *t, const char *path)
{
    const Aliases *aliases = &t->isolate->snapshot.aliases;
    char *buffer = aliases->count ? scratch_alloc(t, PATH_MAX) : NULL;
    return buffer ? aliases_actual(aliases, path, buffer) : aliases->count ? "" : path;
}

static const char *translate(Thread *t, int directory, const char *path)
{
    if (isolate_is_foreground(t->isolate) || !*path || (*path != '/' && directory != AT_FDCWD))
        return path;
    const char *cwd = *path == '/' ? NULL : own_process_directory(t);
    if (cwd)
        path = or_empty(scratch_printf(t, "%s/%s", cwd[1] ? cwd : "", path));

    path = follow_aliases(t, or_empty(own_process_resolve(t, path)));
    const char *rest = pathname_after(path, "/proc/self/cwd");
    if (rest)
        return or_empty(scratch_printf(t, "%s%s", own_process_directory(t), rest));
    for (size_t i = 0; i < COUNT_OF(descriptor_paths); i++) {
        rest = pathname_after(path, descriptor_paths[i].host);
        if (rest)
            return or_empty(scratch_printf(t, "%s%s", descriptor_paths[i].own, rest));
    }
    return path;
}

/* The descriptor that a translated path names, if its output goes to the host; or else -1. */
static int captured_descriptor(const Thread *t, const char *path)
{
    const char *rest = pathname_after_number(path, OWN_DESCRIPTORS);
    if (!rest || *rest)
        return -1;
    long fd = strtol(path + strlen(OWN_DESCRIPTORS "/"), NULL, 10);
    return fd <= INT32_MAX && stdio_is_captured(t, (int)fd) ? (int)fd : -1;
}

static const char *descriptor_path(Thread *t, int fd)
{
    return or_empty(scratch_printf(t, OWN_DESCRIPTORS "/%d", stdio_stand_in(t, fd)));
}

const char *path_resolve_at(Thread *t, int directory, const char *path)
{
    path = translate(t, directory, path);
    int fd = captured_descriptor(t, path);
    return fd < 0 ? path : descriptor_path(t, fd);
}

const char *path_resolve(Thread *t, const char *path)
{
    return path_resolve_at(t, AT_FDCWD, path);
}

const char *path_for_status(Thread *t, int directory, const char *path, bool is_for_kind)
{
    path = path_resolve_at(t, directory, path);
    tracking_note(t, directory, path, is_for_kind ? NOTED_EXISTENCE : NOTED_STATUS);
    const char *copy = code_copy_of(t, path);
    return copy ? copy : path;
}

bool path_find_real(Thread *t, const char *path, char real[PATH_MAX])
{
    tracking_note(t, AT_FDCWD, path, NOTED_REAL_PATH);
    if (location_is_plain(path) && code_copy_of(t, path))
        return snprintf(real, PATH_MAX, "%s", path) < PATH_MAX;
    return SYSTEM_CALL_ONCE(t, realpath(path, real));
}

const char *path_from_string(Thread *t, Handle string)
{
    if (!exception_require(t, string))
        return "";
    return path_resolve(t, or_empty(string_to_utf8(t, handle_get(string), NULL)));
}

/* ---- Using a file ---- */

/* Refuses all links, so that the file that was checked is the one opened, even if a link has
 * replaced a folder since the check. */
static int open_without_links(Thread *t, const char *location, int flags, mode_t mode)
{
    struct open_how how = {.flags = flags | O_CLOEXEC,
                           .mode = flags & O_CREAT ? mode & ALLPERMS : 0,
                           .resolve = RESOLVE_NO_SYMLINKS};
    return (int)SYSTEM_CALL(t, syscall(SYS_openat2, AT_FDCWD, location, &how, sizeof how));
}

static FileUse use_for(Purpose purpose)
{
    return purpose == TO_READ                            ? USE_READ
           : purpose == TO_WRITE || purpose == TO_CREATE ? USE_WRITE
                                                         : USE_ALTER;
}

static bool may_use(Thread *t, const char *location, Purpose purpose)
{
    return confinement_allows(t->isolate, location, use_for(purpose)) &&
           !SYSTEM_CALL_ONCE(t, confinement_finds_secrets(location));
}

/* Finds where a translated path leads. False, with errno set, unless the isolate may go there. */
static bool admit(Thread *t, int directory, const char *path, Purpose purpose, bool follows,
                  Location *location)
{
    if (SYSTEM_CALL(t, location_find(t, directory, path, follows, location)) < 0)
        return false;
    if (location->descriptor >= 0 || may_use(t, location->path, purpose))
        return true;
    struct stat status;
    bool exists = SYSTEM_CALL(t, lstat(location->path, &status)) == 0;
    /* Code that creates a folder together with its parents relies on EEXIST for those that
     * exist. */
    errno = exists && purpose == TO_CREATE ? EEXIST : EACCES;
    if (errno == EACCES && (exists || purpose != TO_READ))
        confinement_notice(t->isolate, location->path, use_for(purpose));
    return false;
}

static Purpose purpose_of_open(int flags)
{
    if ((flags & O_CREAT) && (flags & O_EXCL))
        return TO_CREATE;
    return flags & (O_ACCMODE | O_CREAT | O_TRUNC) ? TO_WRITE : TO_READ;
}

static int open_location(Thread *t, const char *location, int flags, mode_t mode)
{
    if (purpose_of_open(flags) != TO_READ)
        code_copies_note_change(t, location);
    const char *copy = code_copy_of(t, location);
    return open_without_links(t, copy ? copy : location, flags, mode);
}

/* Not inlined, so that only the calls that need its large frame pay for it. */
__attribute__((noinline)) static int open_by_walking(Thread *t, int directory, const char *path,
                                                     int flags, mode_t mode)
{
    Location location;
    Purpose purpose = purpose_of_open(flags);
    bool follows = purpose != TO_CREATE && !(flags & O_NOFOLLOW);
    if (!admit(t, directory, path, purpose, follows, &location))
        return -1;
    if (location.descriptor < 0)
        return open_location(t, location.path, flags, mode);
    if (stdio_is_captured(t, location.descriptor) && !(flags & O_DIRECTORY))
        return stdio_dup(t, location.descriptor);
    path = descriptor_path(t, location.descriptor);
    return SYSTEM_CALL(t, open(path, flags | O_CLOEXEC, mode));
}

static int open_hosted(Thread *t, int directory, const char *path, int flags, mode_t mode)
{
    if (purpose_of_open(flags) == TO_READ && !(flags & (O_DIRECTORY | O_PATH)) &&
        own_process_writes(path))
        return own_process_open(t, path);
    if (location_is_plain(path) && may_use(t, path, purpose_of_open(flags))) {
        int fd = open_location(t, path, flags, mode);
        if (fd >= 0 || errno != ELOOP)
            return fd;
    }
    return open_by_walking(t, directory, path, flags, mode);
}

int path_open(Thread *t, int directory, const char *path, int flags, mode_t mode)
{
    if (isolate_is_foreground(t->isolate))
        return SYSTEM_CALL(t, openat(directory, path, flags | O_CLOEXEC, mode));
    if ((flags & (O_CREAT | O_TRUNC)) && !descriptors_has_room(t))
        return -1;
    path = translate(t, directory, path);
    tracking_note(t, directory, path, tracking_uses_of_open(flags));
    return descriptors_admit(t, open_hosted(t, directory, path, flags, mode));
}

/* Pins the file itself or, for TO_ALTER_ENTRY and TO_CREATE, the folder that it is in. */
static HeldPath hold(Thread *t, int directory, const char *path, Purpose purpose, uint32_t uses)
{
    if (isolate_is_foreground(t->isolate))
        return (HeldPath){path, -1};
    Location location;
    bool is_entry = purpose == TO_ALTER_ENTRY || purpose == TO_CREATE;
    const char *translated = translate(t, directory, path);
    tracking_note(t, directory, translated, uses);
    if (!admit(t, directory, translated, purpose, !is_entry, &location))
        return (HeldPath){NULL, -1};
    if (location.descriptor >= 0)
        return (HeldPath){descriptor_path(t, location.descriptor), -1};

    if (is_entry)
        code_copies_note_change(t, location.path);
    const char *copy = purpose == TO_READ ? code_copy_of(t, location.path) : NULL;

    /* A final "." or ".." must reach the kernel as a dot, so that the kernel refuses to remove or
     * rename it. */
    const char *slash = strrchr(path, '/');
    const char *given = slash ? slash + 1 : path;
    const char *entry = "";
    if (is_entry && (!strcmp(given, ".") || !strcmp(given, "..") || !location.path[1])) {
        entry = "/.";
    } else if (is_entry) {
        char *last = strrchr(location.path, '/');
        entry = scratch_printf(t, "%s", last);
        last[1] = '\0';
    }
    int pin = entry ? open_without_links(t, copy ? copy : location.path, O_PATH, 0) : -1;
    return (HeldPath){pin < 0 ? NULL : scratch_printf(t, OWN_DESCRIPTORS "/%d%s", pin, entry), pin};
}

HeldPath path_hold(Thread *t, int directory, const char *path, Purpose purpose)
{
    return hold(t, directory, path, purpose,
                purpose == TO_READ     ? NOTED_READ
                : purpose == TO_CREATE ? NOTED_CREATE
                                       : NOTED_WRITE);
}

void path_release(HeldPath held)
{
    int error = errno;
    if (held.pin >= 0)
        close(held.pin);
    errno = error;
}

int path_access(Thread *t, const char *path, int mode)
{
    if (mode & (R_OK | W_OK)) {
        HeldPath held = hold(t, AT_FDCWD, path, mode & W_OK ? TO_WRITE : TO_READ, NOTED_EXISTENCE);
        int result = held.name ? SYSTEM_CALL(t, access(held.name, mode)) : -1;
        path_release(held);
        return result;
    }
    path = path_for_status(t, AT_FDCWD, path, true);
    return SYSTEM_CALL(t, access(path, mode));
}

int path_rename(Thread *t, int old_directory, const char *old_path, int new_directory,
                const char *new_path)
{
    HeldPath from = path_hold(t, old_directory, old_path, TO_ALTER_ENTRY);
    int result = from.name ? PATH_CALL(t, to, new_directory, new_path, TO_ALTER_ENTRY,
                                       renameat(old_directory, from.name, new_directory, to.name))
                           : -1;
    path_release(from);
    return result;
}

bool path_may_alter_open_file(const Thread *t, int fd)
{
    if (isolate_is_foreground(t->isolate))
        return true;
    char link[64];
    char location[PATH_MAX];
    snprintf(link, sizeof link, OWN_DESCRIPTORS "/%d", fd);
    ssize_t length = readlink(link, location, sizeof location - 1);
    if (length < 0)
        return false;
    location[length] = '\0';
    errno = EACCES;
    return *location != '/' || confinement_allows(t->isolate, location, USE_ALTER);
}
