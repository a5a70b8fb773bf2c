#include "os/landlock.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/stat.h>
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

/* The kernel refuses rights that it does not know. Versions 2 and 3 each added the next bit. */
static uint64_t every_access(void)
{
    long version = abi_version();
    uint64_t highest = version >= 3   ? ACCESS_TRUNCATE
                       : version == 2 ? LANDLOCK_ACCESS_FS_REFER
                                      : LANDLOCK_ACCESS_FS_MAKE_SYM;
    return 2 * highest - 1;
}

static int add_rule(int ruleset, const char *path, uint64_t access)
{
    int fd = open(path, O_PATH | O_CLOEXEC);
    if (fd < 0)
        return errno;
    struct stat status;
    bool is_folder = fstat(fd, &status) == 0 && S_ISDIR(status.st_mode);
    struct landlock_path_beneath_attr rule = {is_folder ? access : access & FILE_ACCESS, fd};
    long result = syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    int error = result < 0 ? errno : 0;
    close(fd);
    return error;
}

int landlock_restrict(const FileGrant *grants, size_t count)
{
    struct landlock_ruleset_attr all = {.handled_access_fs = every_access()};
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &all, sizeof all, 0);
    if (ruleset < 0)
        return errno;
    int error = 0;
    for (size_t i = 0; i < count && !error; i++)
        error = add_rule(ruleset, grants[i].path,
                         grants[i].is_writable ? all.handled_access_fs : READ_ACCESS);
    if (!error && (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
                   syscall(SYS_landlock_restrict_self, ruleset, 0) < 0))
        error = errno;
    close(ruleset);
    return error;
}
