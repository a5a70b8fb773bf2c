#include "admin/cells/fence.h"

#include "base/kernel_file.h"
#include "base/truncation.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

/* ---- Choosing ---- */

static uint64_t own_capabilities(void)
{
    KernelFile status;
    kernel_file_read(&status, "/proc/self", "status");
    const char *line = strstr(status.text, "\nCapEff:");
    return line ? strtoull(line + strlen("\nCapEff:"), NULL, 16) : 0;
}

static bool may_mount(uint64_t capabilities)
{
    return capabilities >> CAP_SYS_ADMIN & 1;
}

static bool is_above(const char *folder, const DataDir *dir)
{
    size_t length = folder[1] ? strlen(folder) : 0;
    return !strncmp(dir->root.text, folder, length) && dir->root.text[length] == '/';
}

/* Goes up from the data directory, and stops in the first folder whose parent passes the test. */
static bool find_below(const DataDir *dir, bool (*test)(const char *parent), Path *folder)
{
    *folder = dir->root;
    for (char *slash; (slash = strrchr(folder->text, '/')) != folder->text;) {
        *slash = '\0';
        if (test(folder->text)) {
            *slash = '/';
            return true;
        }
    }
    return test("/");
}

static bool is_writable(const char *folder)
{
    return access(folder, W_OK) == 0;
}

/* A user namespace would cost the cell the server's capabilities, such as that to bind port 80.
 * Landlock's rules are fixed at the start, and isolates join a shared cell later, with folders that
 * may be newer. */
FenceKind fence_choose(const DataDir *dir, bool is_sole, bool mounts_are_refused)
{
    uint64_t capabilities = own_capabilities();
    bool has_mounts = !mounts_are_refused && (may_mount(capabilities) || !capabilities);
    if (!is_sole || !landlock_is_available())
        return has_mounts ? FENCE_MOUNTS : FENCE_NONE;
    bool is_landlock_harmless =
        landlock_covers_truncation() && !find_below(dir, is_writable, &(Path){0});
    return has_mounts && !is_landlock_harmless ? FENCE_MOUNTS : FENCE_LANDLOCK;
}

bool fence_freezes(const Fence *fence, const char *folder)
{
    Path real;
    return fence->kind == FENCE_LANDLOCK && realpath(folder, real.text) &&
           is_above(real.text, fence->dir);
}

/* ---- Planning ---- */

static Share judge(const void *dir, const char *path, const struct stat *status)
{
    (void)status;
    if (!strcmp(path, ((const DataDir *)dir)->root.text))
        return SHARE_NONE;
    return is_above(path, dir) ? SHARE_SOME : SHARE_ALL;
}

/* Rules are found by listing the folders above the data directory. Below one that cannot be listed,
 * such as a /home of mode 0711, the search must begin again. */
static bool is_unlisted(const char *folder)
{
    return access(folder, R_OK) != 0;
}

static int plan_landlock(Fence *fence)
{
    FileGrant *grants = calloc(fence->place_count + 2, sizeof *grants);
    if (!grants)
        return ENOMEM;
    Path start;
    size_t count = fence->place_count;
    memcpy(grants, fence->places, count * sizeof *grants);
    grants[count++] = (FileGrant){"/", true};
    if (find_below(fence->dir, is_unlisted, &start))
        grants[count++] = (FileGrant){start.text, true};
    int error = landlock_plan(&fence->rules, grants, count, &(Exceptions){judge, fence->dir});
    free(grants);
    return error;
}

/* A user namespace keeps the cell from undoing the mounts, and from reaching round them through the
 * server's entries in /proc. Without one it gives up the capabilities for both; and Landlock rules
 * that allow every file shut the entries of other processes too. */
static int plan_mounts(Fence *fence)
{
    fence->needs_user_namespace = !may_mount(own_capabilities());
    snprintf(fence->user_map, sizeof fence->user_map, "%u %u 1", geteuid(), geteuid());
    snprintf(fence->group_map, sizeof fence->group_map, "%u %u 1", getegid(), getegid());
    if (fence->needs_user_namespace || !landlock_allows_moves())
        return 0;
    return landlock_plan(&fence->rules, &(FileGrant){"/", true}, 1, NULL);
}

int fence_plan(Fence *fence)
{
    fence->rules = -1;
    return fence->kind == FENCE_MOUNTS     ? plan_mounts(fence)
           : fence->kind == FENCE_LANDLOCK ? plan_landlock(fence)
                                           : 0;
}

void fence_free(Fence *fence)
{
    if (fence->rules >= 0)
        close(fence->rules);
}

/* ---- Entering ---- */

/* The descriptor closes at the exec. */
static bool write_setting(const char *path, const char *text)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && write(fd, text, strlen(text)) >= 0;
}

static bool enter_namespaces(const Fence *fence)
{
    if (!fence->needs_user_namespace)
        return unshare(CLONE_NEWNS) == 0;
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
           write_setting("/proc/self/uid_map", fence->user_map) &&
           write_setting("/proc/self/setgroups", "deny") &&
           write_setting("/proc/self/gid_map", fence->group_map);
}

/* Makes something to mount on, and the folders on the way to it from `inside` on. */
static bool make_mount_point(const char *path, size_t inside, bool is_folder)
{
    Path folder;
    for (const char *slash = strchr(path + inside, '/'); slash; slash = strchr(slash + 1, '/')) {
        *(char *)mempcpy(folder.text, path, (size_t)(slash - path)) = '\0';
        mkdir(folder.text, 0700);
    }
    return (is_folder ? mkdir(path, 0700) : mknod(path, S_IFREG | 0600, 0)) == 0 || errno == EEXIST;
}

/* The working directory is the one that has been covered, so a relative path leads to the real
 * place. A remount must repeat the flags that it may not clear. */
static bool uncover(const Fence *fence, const FileGrant *place)
{
    size_t inside = strlen(fence->dir->root.text) + 1;
    const char *source = place->path + inside;
    struct stat status;
    struct statvfs disk;
    if (stat(source, &status) != 0 || statvfs(source, &disk) != 0)
        return true;
    unsigned long kept = disk.f_flag & (MS_NOSUID | MS_NODEV | MS_NOEXEC);
    return make_mount_point(place->path, inside, S_ISDIR(status.st_mode)) &&
           mount(source, place->path, NULL, MS_BIND | MS_REC, NULL) == 0 &&
           (place->is_writable ||
            mount(NULL, place->path, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | kept, NULL) == 0);
}

/* Gives up the capabilities to mount and to trace. With no_new_privs, not even root's exec brings
 * them back. */
static bool disarm(void)
{
    struct __user_cap_header_struct self = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || syscall(SYS_capget, &self, sets) != 0)
        return false;
    uint32_t kept = ~(uint32_t)(CAP_TO_MASK(CAP_SYS_ADMIN) | CAP_TO_MASK(CAP_SYS_PTRACE));
    sets[0].effective &= kept;
    sets[0].permitted &= kept;
    sets[0].inheritable &= kept;
    return syscall(SYS_capset, &self, sets) == 0;
}

/* The system's later mounts reach the cell, and these stay in it. */
static bool cover(const Fence *fence)
{
    const char *root = fence->dir->root.text;
    bool ok = enter_namespaces(fence) && mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0 &&
              chdir(root) == 0 && mount("atoll", root, "tmpfs", 0, "size=4k,mode=0700") == 0;
    for (size_t i = 0; ok && i < fence->place_count; i++)
        ok = uncover(fence, &fence->places[i]);
    return ok && chdir("/") == 0 && disarm();
}

bool fence_enter(const Fence *fence)
{
    if (fence->kind == FENCE_MOUNTS && !cover(fence))
        return false;
    errno = fence->rules < 0 ? 0 : landlock_enter(fence->rules);
    if (!errno && fence->kind == FENCE_LANDLOCK && !landlock_covers_truncation())
        errno = truncation_restrict(true);
    return errno == 0;
}
