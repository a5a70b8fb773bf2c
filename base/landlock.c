#include "base/landlock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <linux/openat2.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    ACCESS_TRUNCATE = 1 << 14, /* Newer than Debian 12's headers. */
    READ_ACCESS =
        LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
    /* What can be granted on a file that is not a folder. */
    FILE_ACCESS = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE |
                  LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE,
};

static long abi_version(void)
{
    return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

bool landlock_is_available(void)
{
    return abi_version() >= 1;
}

bool landlock_allows_moves(void)
{
    return abi_version() >= 2;
}

bool landlock_covers_truncation(void)
{
    return abi_version() >= 3;
}

/* The kernel refuses rights that it does not know. Versions 2 and 3 each added the next bit. */
static uint64_t every_access(void)
{
    long version = abi_version();
    uint64_t highest = version >= 3   ? ACCESS_TRUNCATE
                       : version == 2 ? LANDLOCK_ACCESS_FS_REFER
                                      : LANDLOCK_ACCESS_FS_MAKE_SYM;
    return 2 * highest - 1;
}

typedef struct {
    int ruleset;
    const Exceptions *exceptions;
    uint64_t access;
} Granting;

/* A path that has gone, is a symbolic link or is out of reach gets no rule, and that is no
 * error. */
static int unless_absent(int error)
{
    return error == ENOENT || error == ENOTDIR || error == ELOOP || error == EACCES ? 0 : error;
}

static int grant_path(const Granting *granting, const char *path);

static int grant_entries(const Granting *granting, const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return unless_absent(errno);
    int error = 0;
    for (const struct dirent *entry; !error && (entry = readdir(folder));) {
        if (entry->d_type == DT_LNK || !strcmp(entry->d_name, ".") || !strcmp(entry->d_name, ".."))
            continue;
        char *inner;
        if (asprintf(&inner, "%s/%s", path[1] ? path : "", entry->d_name) < 0) {
            error = ENOMEM;
        } else {
            error = grant_path(granting, inner);
            free(inner);
        }
    }
    closedir(folder);
    return error;
}

static int grant_path(const Granting *granting, const char *path)
{
    struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
    int fd = (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
    if (fd < 0)
        return unless_absent(errno);
    const Exceptions *exceptions = granting->exceptions;
    struct stat status;
    Share share = fstat(fd, &status) < 0 ? SHARE_NONE
                  : exceptions           ? exceptions->judge(exceptions->context, path, &status)
                                         : SHARE_ALL;
    struct landlock_path_beneath_attr rule = {.parent_fd = fd};
    if (share == SHARE_ALL)
        rule.allowed_access =
            granting->access & (S_ISDIR(status.st_mode) ? UINT64_MAX : FILE_ACCESS);
    else if (share == SHARE_SOME && S_ISDIR(status.st_mode))
        rule.allowed_access = LANDLOCK_ACCESS_FS_READ_DIR;
    int error = 0;
    if (rule.allowed_access &&
        syscall(SYS_landlock_add_rule, granting->ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) < 0)
        error = errno;
    close(fd);
    return error || share != SHARE_SOME ? error : grant_entries(granting, path);
}

int landlock_plan(int *rules, const FileGrant *grants, size_t count, const Exceptions *exceptions)
{
    struct landlock_ruleset_attr all = {.handled_access_fs = every_access()};
    *rules = (int)syscall(SYS_landlock_create_ruleset, &all, sizeof all, 0);
    int error = *rules < 0 ? errno : 0;
    for (size_t i = 0; i < count && !error; i++) {
        uint64_t access = grants[i].is_writable ? all.handled_access_fs : READ_ACCESS;
        error = grant_path(&(Granting){*rules, exceptions, access}, grants[i].path);
    }
    return error;
}

int landlock_enter(int rules)
{
    bool is_entered = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                      syscall(SYS_landlock_restrict_self, rules, 0) == 0;
    return is_entered ? 0 : errno;
}

int landlock_restrict(const FileGrant *grants, size_t count, const Exceptions *exceptions)
{
    int rules;
    int error = landlock_plan(&rules, grants, count, exceptions);
    if (!error)
        error = landlock_enter(rules);
    if (rules >= 0)
        close(rules);
    return error;
}
