/* unix_attributes.c: the calls of sun.nio.fs that read and change what is known about a file. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "jdk/io/path.h"
#include "jdk/release.h"
#include "jdk/requirements.h"

#define ALTER_OPEN_FILE(t, fd, call) (path_may_alter_open_file(t, fd) ? SYSTEM_CALL(t, call) : -1)

static void store_status(Object *to, const struct statx *status)
{
    JDK_FIELD(to, uint32_t, "st_mode") = status->stx_mode;
    JDK_FIELD(to, uint64_t, "st_ino") = status->stx_ino;
    JDK_FIELD(to, uint64_t, "st_dev") = makedev(status->stx_dev_major, status->stx_dev_minor);
    JDK_FIELD(to, uint64_t, "st_rdev") = makedev(status->stx_rdev_major, status->stx_rdev_minor);
    JDK_FIELD(to, uint32_t, "st_nlink") = status->stx_nlink;
    JDK_FIELD(to, uint32_t, "st_uid") = status->stx_uid;
    JDK_FIELD(to, uint32_t, "st_gid") = status->stx_gid;
    JDK_FIELD(to, uint64_t, "st_size") = status->stx_size;
    JDK_FIELD(to, int64_t, "st_atime_sec") = status->stx_atime.tv_sec;
    JDK_FIELD(to, int64_t, "st_atime_nsec") = status->stx_atime.tv_nsec;
    JDK_FIELD(to, int64_t, "st_mtime_sec") = status->stx_mtime.tv_sec;
    JDK_FIELD(to, int64_t, "st_mtime_nsec") = status->stx_mtime.tv_nsec;
    JDK_FIELD(to, int64_t, "st_ctime_sec") = status->stx_ctime.tv_sec;
    JDK_FIELD(to, int64_t, "st_ctime_nsec") = status->stx_ctime.tv_nsec;
    if (!requirements_has_birth_times())
        return;
    JDK_FIELD(to, int64_t, "st_birthtime_sec") = status->stx_btime.tv_sec;
    JDK_FIELD(to, int64_t, "st_birthtime_nsec") = status->stx_btime.tv_nsec;
    if (release_is(IN_25))
        JDK_FIELD(to, bool, "birthtime_available") = status->stx_mask & STATX_BTIME;
}

/* Returns 0 or -1. */
static int read_status(Thread *t, int directory, const char *path, int flags, Handle attributes)
{
    struct statx status;
    unsigned wanted = STATX_BASIC_STATS | STATX_BTIME;
    path = path_for_status(t, directory, path, false);
    if (SYSTEM_CALL(t, statx(directory, path, flags, wanted, &status)) < 0)
        return -1;
    store_status(handle_get(attributes), &status);
    return 0;
}

static void unix_fstatat(Thread *t, int32_t directory, const char *path, int32_t flags,
                         Handle attributes)
{
    check_unix(t, read_status(t, directory, path, flags, attributes));
}

static int32_t unix_stat_error(Thread *t, const char *path, Handle attributes)
{
    return read_status(t, AT_FDCWD, path, 0, attributes) == 0 ? 0 : errno;
}

static void unix_stat(Thread *t, const char *path, Handle attributes)
{
    unix_fstatat(t, AT_FDCWD, path, 0, attributes);
}

static void unix_lstat(Thread *t, const char *path, Handle attributes)
{
    unix_fstatat(t, AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, attributes);
}

static void unix_fstat(Thread *t, int32_t fd, Handle attributes)
{
    unix_fstatat(t, fd, "", AT_EMPTY_PATH, attributes);
}

/* Zero if the file cannot be reached. */
static int32_t unix_mode(Thread *t, const char *path)
{
    struct stat status;
    path = path_for_status(t, AT_FDCWD, path, true);
    return SYSTEM_CALL(t, stat(path, &status)) == 0 ? (int32_t)status.st_mode : 0;
}

static void unix_access(Thread *t, const char *path, int32_t mode)
{
    check_unix(t, path_access(t, path, mode));
}

static int32_t unix_access_error(Thread *t, const char *path, int32_t mode)
{
    return path_access(t, path, mode) == 0 ? 0 : errno;
}

static bool unix_exists(Thread *t, const char *path)
{
    return path_access(t, path, F_OK) == 0;
}

static void unix_statvfs(Thread *t, const char *path, Handle attributes)
{
    struct statvfs store;
    path = path_resolve(t, path);
    if (check_unix(t, SYSTEM_CALL(t, statvfs(path, &store))) < 0)
        return;
    Object *to = handle_get(attributes);
    JDK_FIELD(to, uint64_t, "f_frsize") = store.f_frsize;
    JDK_FIELD(to, uint64_t, "f_blocks") = store.f_blocks;
    JDK_FIELD(to, uint64_t, "f_bfree") = store.f_bfree;
    JDK_FIELD(to, uint64_t, "f_bavail") = store.f_bavail;
}

/* ---- Owners and permissions ---- */

static void unix_chown(Thread *t, const char *path, int32_t user, int32_t group)
{
    check_unix(t, PATH_CALL(t, held, AT_FDCWD, path, TO_ALTER, chown(held.name, user, group)));
}

static void unix_lchown(Thread *t, const char *path, int32_t user, int32_t group)
{
    check_unix(t,
               PATH_CALL(t, held, AT_FDCWD, path, TO_ALTER_ENTRY, lchown(held.name, user, group)));
}

static void unix_fchown(Thread *t, int32_t fd, int32_t user, int32_t group)
{
    check_unix(t, ALTER_OPEN_FILE(t, fd, fchown(fd, user, group)));
}

static Purpose purpose_of(int flags)
{
    return flags & AT_SYMLINK_NOFOLLOW ? TO_ALTER_ENTRY : TO_ALTER;
}

static void unix_fchmodat(Thread *t, int32_t directory, const char *path, int32_t mode,
                          int32_t flags)
{
    check_unix(t, PATH_CALL(t, held, directory, path, purpose_of(flags),
                            fchmodat(directory, held.name, mode, flags)));
}

static void unix_chmod(Thread *t, const char *path, int32_t mode)
{
    unix_fchmodat(t, AT_FDCWD, path, mode, 0);
}

static void unix_fchmod(Thread *t, int32_t fd, int32_t mode)
{
    check_unix(t, ALTER_OPEN_FILE(t, fd, fchmod(fd, mode)));
}

/* ---- Times. A negative time with a fraction is invalid; Java code relies on that error. ---- */

enum { MICROSECONDS = 1000000, NANOSECONDS = 1000000000 };

static struct timespec to_timespec(int64_t time, int64_t per_second)
{
    return (struct timespec){time / per_second, time % per_second * (NANOSECONDS / per_second)};
}

static void set_path_times(Thread *t, int directory, const char *path, int64_t accessed,
                           int64_t modified, int64_t per_second, int flags)
{
    struct timespec times[] = {to_timespec(accessed, per_second),
                               to_timespec(modified, per_second)};
    check_unix(t, PATH_CALL(t, held, directory, path, purpose_of(flags),
                            utimensat(directory, held.name, times, flags)));
}

static void set_file_times(Thread *t, int fd, int64_t accessed, int64_t modified,
                           int64_t per_second)
{
    struct timespec times[] = {to_timespec(accessed, per_second),
                               to_timespec(modified, per_second)};
    check_unix(t, ALTER_OPEN_FILE(t, fd, futimens(fd, times)));
}

static void unix_utimes(Thread *t, const char *path, int64_t accessed, int64_t modified)
{
    set_path_times(t, AT_FDCWD, path, accessed, modified, MICROSECONDS, 0);
}

static void unix_lutimes(Thread *t, const char *path, int64_t accessed, int64_t modified)
{
    set_path_times(t, AT_FDCWD, path, accessed, modified, MICROSECONDS, AT_SYMLINK_NOFOLLOW);
}

static void unix_utimensat(Thread *t, int32_t directory, const char *path, int64_t accessed,
                           int64_t modified, int32_t flags)
{
    set_path_times(t, directory, path, accessed, modified, NANOSECONDS, flags);
}

static void unix_futimes(Thread *t, int32_t fd, int64_t accessed, int64_t modified)
{
    set_file_times(t, fd, accessed, modified, MICROSECONDS);
}

static void unix_futimens(Thread *t, int32_t fd, int64_t accessed, int64_t modified)
{
    set_file_times(t, fd, accessed, modified, NANOSECONDS);
}

/* ---- Extended attributes ---- */

static int32_t unix_fgetxattr(Thread *t, int32_t fd, const char *name, void *value, int32_t size)
{
    return check_unix(t, SYSTEM_CALL(t, fgetxattr(fd, name, value, size)));
}

static void unix_fsetxattr(Thread *t, int32_t fd, const char *name, const void *value, int32_t size)
{
    check_unix(t, ALTER_OPEN_FILE(t, fd, fsetxattr(fd, name, value, size, 0)));
}

static void unix_fremovexattr(Thread *t, int32_t fd, const char *name)
{
    check_unix(t, ALTER_OPEN_FILE(t, fd, fremovexattr(fd, name)));
}

static int32_t unix_flistxattr(Thread *t, int32_t fd, char *names, int32_t size)
{
    return check_unix(t, SYSTEM_CALL(t, flistxattr(fd, names, size)));
}

static const Native natives[] = {
    NATIVE("stat0(JL)V", unix_stat),
    NATIVE("stat0(JL)I", unix_stat_error),
    NATIVE("stat1(J)I", unix_mode),
    NATIVE("lstat0(JL)V", unix_lstat),
    NATIVE_RENAMED("fstat", "(IL)V", unix_fstat),
    NATIVE("fstatat0(IJIL)V", unix_fstatat),
    NATIVE("access0(JI)V", unix_access),
    NATIVE("access0(JI)I", unix_access_error),
    NATIVE("exists0(J)Z", unix_exists),
    NATIVE("statvfs0(JL)V", unix_statvfs),
    NATIVE("chown0(JII)V", unix_chown),
    NATIVE("lchown0(JII)V", unix_lchown),
    NATIVE_RENAMED("fchown", "(III)V", unix_fchown),
    NATIVE("chmod0(JI)V", unix_chmod),
    NATIVE("fchmodat0(IJII)V", unix_fchmodat),
    NATIVE_NOTHING("fchmodatNoFollowSupported0()Z"), /* A link has no mode on Linux. */
    NATIVE_RENAMED("fchmod", "(II)V", unix_fchmod),
    NATIVE("utimes0(JJJ)V", unix_utimes),
    NATIVE("lutimes0(JJJ)V", unix_lutimes),
    NATIVE("utimensat0(IJJJI)V", unix_utimensat),
    NATIVE_RENAMED("futimes", "(IJJ)V", unix_futimes),
    NATIVE_RENAMED("futimens", "(IJJ)V", unix_futimens),
    NATIVE("fgetxattr0(IJJI)I", unix_fgetxattr),
    NATIVE("fsetxattr0(IJJI)V", unix_fsetxattr),
    NATIVE("fremovexattr0(IJ)V", unix_fremovexattr),
    NATIVE("flistxattr(IJI)I", unix_flistxattr),
};

const NativeClass unix_attribute_natives[] = {
    NATIVE_CLASS("sun/nio/fs/UnixNativeDispatcher", natives),
    {0},
};
