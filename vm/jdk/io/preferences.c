/* preferences.c: the lock files of java.util.prefs. Failures are returned, as errno values. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "jdk/io/path.h"

/* A new file gets exactly this mode. The umask is the whole process's, so it is left alone. */
static int open_lock_file(Thread *t, const char *path, mode_t mode, bool is_shared)
{
    if (is_shared)
        return path_open(t, AT_FDCWD, path, O_RDONLY, 0);
    int fd = path_open(t, AT_FDCWD, path, O_WRONLY | O_CREAT | O_EXCL, mode);
    if (fd >= 0)
        fchmod(fd, mode);
    return fd < 0 && errno == EEXIST ? path_open(t, AT_FDCWD, path, O_WRONLY, 0) : fd;
}

/* Returns an int[] of the descriptor (0 on failure) and the errno value. */
static Object *preferences_lock(Thread *t, Handle name, int32_t mode, bool is_shared)
{
    Handle result = handle_new(t, heap_alloc_primitives(t, 'I', 2));
    const char *path = handle_get(result) ? string_to_utf8(t, handle_get(name), NULL) : NULL;
    if (!path)
        return NULL;
    int fd = open_lock_file(t, path, mode, is_shared);
    struct flock lock = {.l_type = is_shared ? F_RDLCK : F_WRLCK, .l_whence = SEEK_SET};
    if (fd >= 0 && SYSTEM_CALL(t, fcntl(fd, F_SETLK, &lock)) == 0) {
        ARRAY_DATA(handle_get(result), int32_t)[0] = fd;
    } else {
        ARRAY_DATA(handle_get(result), int32_t)[1] = errno;
        if (fd >= 0)
            stdio_close(t, fd);
    }
    return handle_get(result);
}

/* Closing a file drops its locks. */
static int32_t preferences_unlock(Thread *t, int32_t fd)
{
    return stdio_close(t, fd) == 0 ? 0 : errno;
}

static int32_t preferences_chmod(Thread *t, Handle name, int32_t mode)
{
    const char *path = string_to_utf8(t, handle_get(name), NULL);
    return path && PATH_CALL(t, held, AT_FDCWD, path, TO_ALTER, chmod(held.name, mode)) == 0
               ? 0
               : errno;
}

static const Native natives[] = {
    NATIVE("lockFile0(LIZ)L", preferences_lock),
    NATIVE("unlockFile0(I)I", preferences_unlock),
    NATIVE("chmod(LI)I", preferences_chmod),
};

const NativeClass preference_natives[] = {
    NATIVE_CLASS("java/util/prefs/FileSystemPreferences", natives),
    {0},
};
