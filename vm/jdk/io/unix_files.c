/* unix_files.c: the calls of sun.nio.fs that open, make, read and remove files.
 *
 * Paths and buffers arrive as addresses in native memory, which does not move. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "jdk/io/directory.h"
#include "jdk/io/own_process.h"
#include "jdk/io/path.h"
#include "jdk/io/tracking.h"
#include "jdk/requirements.h"

/* Bits 1 to 5 stand for calls that Linux has, in an order that depends on the release. */
static int32_t unix_capabilities(void)
{
    enum { ALL_CALLS = 0x3e, BIRTH_TIMES = 1 << 16 };
    return ALL_CALLS | (requirements_has_birth_times() ? BIRTH_TIMES : 0);
}

static Object *unix_getcwd(Thread *t)
{
    return bytes_from_text(t, isolate_spec(t)->cwd);
}

static Object *unix_strerror(Thread *t, int32_t error)
{
    return bytes_from_text(t, strerror(error));
}

static int32_t unix_openat(Thread *t, int32_t directory, const char *path, int32_t flags,
                           int32_t mode)
{
    return check_unix(t, path_open(t, directory, path, flags, mode));
}

static int32_t unix_open(Thread *t, const char *path, int32_t flags, int32_t mode)
{
    return unix_openat(t, AT_FDCWD, path, flags, mode);
}

static int32_t unix_dup(Thread *t, int32_t fd)
{
    return check_unix(t, stdio_dup(t, fd));
}

static void unix_close(Thread *t, int32_t fd)
{
    check_unix(t, stdio_close(t, fd));
}

static int32_t unix_read(Thread *t, int32_t fd, void *data, int32_t size)
{
    return check_unix(t, stdio_read(t, fd, data, size));
}

static int32_t unix_write(Thread *t, int32_t fd, const void *data, int32_t size)
{
    return check_unix(t, stdio_write(t, fd, data, size));
}

static void unix_link(Thread *t, const char *existing, const char *path)
{
    HeldPath from = path_hold(t, AT_FDCWD, existing, TO_ALTER_ENTRY);
    check_unix(t, from.name ? PATH_CALL(t, to, AT_FDCWD, path, TO_CREATE, link(from.name, to.name))
                            : -1);
    path_release(from);
}

/* The target needs no check here: it is checked whenever the link is followed. */
static void unix_symlink(Thread *t, const char *target, const char *path)
{
    check_unix(t, PATH_CALL(t, held, AT_FDCWD, path, TO_CREATE, symlink(target, held.name)));
}

static void unix_unlinkat(Thread *t, int32_t directory, const char *path, int32_t flags)
{
    check_unix(t, PATH_CALL(t, held, directory, path, TO_ALTER_ENTRY,
                            unlinkat(directory, held.name, flags)));
}

static void unix_unlink(Thread *t, const char *path)
{
    unix_unlinkat(t, AT_FDCWD, path, 0);
}

static void unix_rmdir(Thread *t, const char *path)
{
    unix_unlinkat(t, AT_FDCWD, path, AT_REMOVEDIR);
}

static void unix_mknod(Thread *t, const char *path, int32_t mode, int64_t device)
{
    check_unix(t, PATH_CALL(t, held, AT_FDCWD, path, TO_CREATE, mknod(held.name, mode, device)));
}

static void unix_mkdir(Thread *t, const char *path, int32_t mode)
{
    check_unix(t, PATH_CALL(t, held, AT_FDCWD, path, TO_CREATE, mkdir(held.name, mode)));
}

static void unix_renameat(Thread *t, int32_t old_directory, const char *old_path,
                          int32_t new_directory, const char *new_path)
{
    check_unix(t, path_rename(t, old_directory, old_path, new_directory, new_path));
}

static void unix_rename(Thread *t, const char *old_path, const char *new_path)
{
    unix_renameat(t, AT_FDCWD, old_path, AT_FDCWD, new_path);
}

static Object *bytes_of_target(Thread *t, const char *path, const char *target)
{
    target = own_process_present(t, path, target);
    return target ? bytes_from_text(t, target) : NULL;
}

static Object *unix_readlink(Thread *t, const char *path)
{
    char target[PATH_MAX];
    path = path_resolve(t, path);
    tracking_note(t, AT_FDCWD, path, NOTED_EXISTENCE);
    ssize_t size = check_unix(t, SYSTEM_CALL(t, readlink(path, target, sizeof target - 1)));
    if (exception_pending(t))
        return NULL;
    target[size] = '\0';
    return bytes_of_target(t, path, target);
}

static Object *unix_realpath(Thread *t, const char *path)
{
    char real[PATH_MAX];
    path = path_resolve(t, path);
    tracking_note(t, AT_FDCWD, path, NOTED_REAL_PATH);
    check_unix(t, SYSTEM_CALL(t, realpath(path, real) ? 0 : -1));
    return exception_pending(t) ? NULL : bytes_of_target(t, path, real);
}

static Directory *check_directory(Thread *t, Directory *directory)
{
    check_unix(t, directory ? 0 : -1);
    return directory;
}

static Directory *unix_opendir(Thread *t, const char *path)
{
    return check_directory(t, directory_open(t, path));
}

static Directory *unix_fdopendir(Thread *t, int32_t fd)
{
    return check_directory(t, directory_adopt(t, fd));
}

static Object *unix_readdir(Thread *t, Directory *directory)
{
    const char *name = directory_next(t, directory);
    if (name)
        return bytes_from_text(t, name);
    check_unix(t, errno ? -1 : 0);
    return NULL;
}

static void unix_closedir(Thread *t, Directory *directory)
{
    check_unix(t, directory_close(t, directory));
}

static const Native dispatcher_natives[] = {
    NATIVE("init()I", unix_capabilities),
    NATIVE("getcwd()L", unix_getcwd),
    NATIVE("strerror(I)L", unix_strerror),
    NATIVE("open0(JII)I", unix_open),
    NATIVE("openat0(IJII)I", unix_openat),
    NATIVE("dup(I)I", unix_dup),
    NATIVE("close0(I)V", unix_close),
    NATIVE_RENAMED("read", "(IJI)I", unix_read),
    NATIVE_RENAMED("write", "(IJI)I", unix_write),
    NATIVE("link0(JJ)V", unix_link),
    NATIVE("symlink0(JJ)V", unix_symlink),
    NATIVE("unlink0(J)V", unix_unlink),
    NATIVE("unlinkat0(IJI)V", unix_unlinkat),
    NATIVE("rmdir0(J)V", unix_rmdir),
    NATIVE("mknod0(JIJ)V", unix_mknod),
    NATIVE("mkdir0(JI)V", unix_mkdir),
    NATIVE("rename0(JJ)V", unix_rename),
    NATIVE("renameat0(IJIJ)V", unix_renameat),
    NATIVE("readlink0(J)L", unix_readlink),
    NATIVE("realpath0(J)L", unix_realpath),
    NATIVE("opendir0(J)J", unix_opendir),
    NATIVE("fdopendir(I)J", unix_fdopendir),
    NATIVE_RENAMED("readdir", "(J)L", unix_readdir),
    NATIVE("closedir(J)V", unix_closedir),
};

/* For files that sendfile refuses. Returns the number of bytes copied, or -1. */
static ssize_t copy_through_memory(Thread *t, int target, int source)
{
    char buffer[8192];
    ssize_t size = stdio_read(t, source, buffer, sizeof buffer);
    for (ssize_t done = 0; done < size && !exception_pending(t);) {
        ssize_t count = stdio_write(t, target, buffer + done, size - done);
        if (count < 0)
            return -1;
        done += count;
    }
    return size;
}

/* cancelled may be NULL. Otherwise another thread may set *cancelled to stop the copy. */
static void copy_transfer(Thread *t, int32_t target, int32_t source, _Atomic int32_t *cancelled)
{
    enum { STEP_BYTES = 1024 * 1024 };
    bool in_kernel = !stdio_is_captured(t, target) && !stdio_is_captured(t, source);
    ssize_t count;
    do {
        count = in_kernel ? SYSTEM_CALL(t, sendfile(target, source, NULL, STEP_BYTES)) : -1;
        if (count < 0 && (!in_kernel || errno == EINVAL)) {
            in_kernel = false;
            count = copy_through_memory(t, target, source);
        }
        if (count >= 0 && cancelled && *cancelled) {
            errno = ECANCELED;
            count = -1;
        }
    } while (check_unix(t, count) > 0 && !exception_pending(t));
}

static int32_t copy_directly(Thread *t, int32_t target, int32_t source, _Atomic int32_t *cancelled)
{
    copy_transfer(t, target, source, cancelled);
    return 0;
}

/* For files that report no size. */
static void copy_buffered(Thread *t, int32_t target, int32_t source, UNUSED void *buffer,
                          UNUSED int32_t size, _Atomic int32_t *cancelled)
{
    copy_transfer(t, target, source, cancelled);
}

static int32_t copy_advise(Thread *t, int32_t fd, int64_t offset, int64_t length, int32_t advice)
{
    return SYSTEM_CALL_ONCE(t, posix_fadvise(fd, offset, length, advice));
}

static const Native copy_natives[] = {
    NATIVE("transfer(IIJ)V", copy_transfer),
    NATIVE("directCopy0(IIJ)I", copy_directly),
    NATIVE("bufferedCopy0(IIJIJ)V", copy_buffered),
    NATIVE("posix_fadvise(IJJI)I", copy_advise),
};

const NativeClass unix_file_natives[] = {
    NATIVE_CLASS("sun/nio/fs/UnixNativeDispatcher", dispatcher_natives),
    NATIVE_CLASS("sun/nio/fs/UnixCopyFile", copy_natives),
    NATIVE_CLASS("sun/nio/fs/UnixFileSystem", copy_natives),
    NATIVE_CLASS("sun/nio/fs/LinuxNativeDispatcher", copy_natives),
    {0},
};
