/* file_system.c: java.io.UnixFileSystem, which is behind java.io.File. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "jdk/io/directory.h"
#include "jdk/io/own_process.h"
#include "jdk/io/path.h"

/* Constants of java.io.FileSystem. Its ACCESS_ values are R_OK, W_OK and X_OK. */
enum { ATTRIBUTE_EXISTS = 1, ATTRIBUTE_REGULAR = 2, ATTRIBUTE_DIRECTORY = 4 };
enum { SPACE_TOTAL, SPACE_FREE, SPACE_USABLE };

/* The string in a File, or null. */
static Handle file_name(Thread *t, Handle file)
{
    const Object *object = handle_get(file);
    return handle_new(t, object ? JDK_GET_REF(t, object, "path") : NULL);
}

static const char *file_path(Thread *t, Handle file)
{
    return path_from_string(t, file_name(t, file));
}

static char *require_text(Thread *t, Handle string)
{
    return exception_require(t, string) ? string_to_utf8(t, handle_get(string), NULL) : NULL;
}

/* The File's unresolved path, for the functions of path.h that resolve it themselves. */
static const char *file_text(Thread *t, Handle file)
{
    const char *text = require_text(t, file_name(t, file));
    return text ? text : "";
}

static bool file_status(Thread *t, Handle file, bool is_for_kind, struct stat *status)
{
    const char *path = path_for_status(t, AT_FDCWD, file_text(t, file), is_for_kind);
    return SYSTEM_CALL(t, stat(path, status)) == 0;
}

/* Takes "." and ".." out of an absolute path, in place, without asking the file system. */
static void collapse(char *path)
{
    char *end = path;
    for (const char *name = path; *(name += strspn(name, "/"));) {
        size_t length = strcspn(name, "/");
        if (length == 2 && name[0] == '.' && name[1] == '.') {
            char *slash = memrchr(path, '/', end - path);
            end = slash ? slash : path;
        } else if (length != 1 || name[0] != '.') {
            *end++ = '/';
            memmove(end, name, length);
            end += length;
        }
        name += length;
    }
    if (end == path)
        *end++ = '/';
    *end = '\0';
}

/* Resolves the longest leading part of the path that exists, and tidies the rest. */
static Object *fs_canonicalize(Thread *t, UNUSED Handle self, Handle name)
{
    char *path = require_text(t, name);
    if (!path)
        return NULL;

    char real[PATH_MAX];
    const char *found = "";
    char *rest = path + strlen(path);
    if (rest - path > PATH_MAX) {
        errno = ENAMETOOLONG;
        throw_errno(t, JDK_IO_EXCEPTION);
        return NULL;
    }
    while (rest != path) {
        char cut = *rest;
        *rest = '\0';
        const char *leading = path_resolve(t, path);
        bool exists = path_find_real(t, leading, real);
        found = exists ? own_process_present(t, leading, real) : "";
        *rest = cut;
        if (exists)
            break;
        if (cut && errno != ENOENT && errno != ENOTDIR && errno != EACCES) {
            throw_errno(t, JDK_IO_EXCEPTION);
            return NULL;
        }
        char *slash = memrchr(path, '/', rest - path);
        rest = slash ? slash : path;
    }

    char *whole = exception_pending(t) ? NULL : scratch_printf(t, "%s%s", found, rest);
    if (!whole)
        return NULL;
    if (*whole == '/')
        collapse(whole);
    return string_new(t, whole);
}

static int32_t fs_attributes(Thread *t, UNUSED Handle self, Handle file)
{
    struct stat status;
    if (!file_status(t, file, true, &status))
        return 0;
    return ATTRIBUTE_EXISTS | (S_ISREG(status.st_mode) ? ATTRIBUTE_REGULAR : 0) |
           (S_ISDIR(status.st_mode) ? ATTRIBUTE_DIRECTORY : 0);
}

static bool fs_check_access(Thread *t, UNUSED Handle self, Handle file, int32_t mode)
{
    return path_access(t, file_text(t, file), mode) == 0;
}

static int64_t fs_modified_time(Thread *t, UNUSED Handle self, Handle file)
{
    struct stat status;
    if (!file_status(t, file, false, &status))
        return 0;
    return status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1000000;
}

static bool fs_set_modified_time(Thread *t, UNUSED Handle self, Handle file, int64_t millis)
{
    struct timespec times[] = {{0, UTIME_OMIT}, {millis / 1000, millis % 1000 * 1000000}};
    return PATH_CALL(t, held, AT_FDCWD, file_text(t, file), TO_ALTER,
                     utimensat(AT_FDCWD, held.name, times, 0)) == 0;
}

static int64_t fs_length(Thread *t, UNUSED Handle self, Handle file)
{
    struct stat status;
    return file_status(t, file, false, &status) ? status.st_size : 0;
}

static bool fs_set_permission(Thread *t, UNUSED Handle self, Handle file, int32_t access,
                              bool enable, bool owner_only)
{
    struct stat status;
    if (!file_status(t, file, false, &status))
        return false;
    mode_t bits = access * (owner_only ? 0100 : 0111);
    mode_t mode = enable ? status.st_mode | bits : status.st_mode & ~bits;
    return PATH_CALL(t, held, AT_FDCWD, file_text(t, file), TO_ALTER, chmod(held.name, mode)) == 0;
}

static bool fs_set_read_only(Thread *t, Handle self, Handle file)
{
    return fs_set_permission(t, self, file, W_OK, false, false);
}

static bool fs_create_file(Thread *t, UNUSED Handle self, Handle name)
{
    const char *path = require_text(t, name);
    if (!path)
        return false;
    int fd = path_open(t, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL, 0666);
    if (fd < 0 && errno == EEXIST)
        return false;
    return check_io(t, fd) >= 0 && check_io(t, stdio_close(t, fd)) == 0;
}

static bool fs_delete(Thread *t, UNUSED Handle self, Handle file)
{
    return PATH_CALL(t, held, AT_FDCWD, file_text(t, file), TO_ALTER_ENTRY, remove(held.name)) == 0;
}

static bool fs_create_directory(Thread *t, UNUSED Handle self, Handle file)
{
    return PATH_CALL(t, held, AT_FDCWD, file_text(t, file), TO_CREATE, mkdir(held.name, 0777)) == 0;
}

static bool fs_rename(Thread *t, UNUSED Handle self, Handle from, Handle to)
{
    const char *old_path = file_text(t, from);
    return path_rename(t, AT_FDCWD, old_path, AT_FDCWD, file_text(t, to)) == 0;
}

static bool resize_names(Thread *t, Handle names, int32_t used, int64_t length)
{
    Object *resized = heap_alloc_refs(t, known.string, length);
    if (!resized)
        return false;
    if (used)
        heap_copy_refs(t, ARRAY_DATA(resized, Ref), ARRAY_DATA(handle_get(names), Ref), used);
    handle_set(names, resized);
    return true;
}

static Object *read_names(Thread *t, Directory *directory)
{
    Handle names = handle_new(t, NULL);
    int32_t count = 0;
    int64_t capacity = 0;
    for (const char *name; (name = directory_next(t, directory)) && !exception_pending(t);) {
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
            continue;
        if (count == capacity) {
            capacity = 2 * capacity + 16;
            if (!resize_names(t, names, count, capacity))
                return NULL;
        }
        Object *string = string_new(t, name);
        if (!string)
            return NULL;
        array_set(t, handle_get(names), count++, string);
    }
    return !exception_pending(t) && resize_names(t, names, count, count) ? handle_get(names) : NULL;
}

static Object *fs_list(Thread *t, UNUSED Handle self, Handle file)
{
    const char *path = require_text(t, file_name(t, file));
    Directory *directory = path ? directory_open(t, path) : NULL;
    if (!directory)
        return NULL;
    Handle names = handle_new(t, read_names(t, directory));
    directory_close(t, directory);
    return handle_get(names);
}

static int64_t fs_space(Thread *t, UNUSED Handle self, Handle file, int32_t kind)
{
    const char *path = file_path(t, file);
    struct statvfs store;
    if (SYSTEM_CALL(t, statvfs(path, &store)) < 0)
        return 0;
    fsblkcnt_t blocks = kind == SPACE_TOTAL  ? store.f_blocks
                        : kind == SPACE_FREE ? store.f_bfree
                                             : store.f_bavail;
    return (int64_t)(blocks * store.f_frsize);
}

static int64_t fs_name_max(Thread *t, UNUSED Handle self, Handle name)
{
    const char *path = handle_get(name) ? path_from_string(t, name) : "";
    long length = SYSTEM_CALL_ONCE(t, pathconf(path, _PC_NAME_MAX));
    return length < 0 ? NAME_MAX : length;
}

static const Native natives[] = {
    NATIVE("canonicalize0(L)L", fs_canonicalize),
    NATIVE("getBooleanAttributes0(L)I", fs_attributes),
    NATIVE_RENAMED("checkAccess", "(LI)Z", fs_check_access),
    NATIVE_RENAMED("getLastModifiedTime", "(L)J", fs_modified_time),
    NATIVE_RENAMED("setLastModifiedTime", "(LJ)Z", fs_set_modified_time),
    NATIVE_RENAMED("getLength", "(L)J", fs_length),
    NATIVE_RENAMED("setPermission", "(LIZZ)Z", fs_set_permission),
    NATIVE_RENAMED("setReadOnly", "(L)Z", fs_set_read_only),
    NATIVE_RENAMED("createFileExclusively", "(L)Z", fs_create_file),
    NATIVE("delete0(L)Z", fs_delete),
    NATIVE_RENAMED("createDirectory", "(L)Z", fs_create_directory),
    NATIVE("rename0(LL)Z", fs_rename),
    NATIVE_RENAMED("list", "(L)L", fs_list),
    NATIVE_RENAMED("getSpace", "(LI)J", fs_space),
    NATIVE("getNameMax0(L)J", fs_name_max),
    NATIVE_NOTHING("initIDs()V"),
};

const NativeClass file_system_natives[] = {
    NATIVE_CLASS("java/io/UnixFileSystem", natives),
    {0},
};
