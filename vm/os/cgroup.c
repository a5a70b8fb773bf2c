#include "os/cgroup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/kernel_file.h"
#include "os/pathname.h"

/* ---- Finding the group ---- */

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "re");
}

static bool list_has(char *list, const char *word)
{
    for (const char *item; (item = strsep(&list, ","));) {
        if (strcmp(item, word) == 0)
            return true;
    }
    return false;
}

/* From lines of the form ID:CONTROLLERS:PATH. A controller that no hierarchy of version 1 has
 * belongs to the one of version 2, whose list is empty. */
static bool read_membership(Cgroup *group, const char *process, const char *controller,
                            char path[PATH_MAX])
{
    FILE *file = open_in(process, "cgroup");
    if (!file)
        return false;
    char *line = NULL;
    *path = '\0';
    for (size_t capacity = 0; !group->is_version_1 && getline(&line, &capacity, file) > 0;) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        if (!rest)
            continue;
        bool is_unified = !*controllers;
        group->is_version_1 = list_has(controllers, controller);
        if (is_unified || group->is_version_1)
            snprintf(path, PATH_MAX, "%s", strsep(&rest, "\n"));
    }
    free(line);
    fclose(file);
    return *path;
}

/* The kernel writes a space, tab, newline or backslash as a backslash and three octal digits. */
static char *unescape(char *text)
{
    char *to = text;
    for (const char *from = text; *from; to++) {
        bool is_escape = *from == '\\' && strspn(from + 1, "01234567") >= 3;
        *to = is_escape ? (char)strtol((char[]){from[1], from[2], from[3], 0}, NULL, 8) : *from;
        from += is_escape ? 4 : 1;
    }
    *to = '\0';
    return text;
}

typedef struct {
    const char *root; /* The group that is seen at the mount point. */
    const char *point;
} CgroupMount;

/* A line of mountinfo is: ID PARENT DEVICE ROOT POINT OPTIONS [TAG...] - TYPE SOURCE OPTIONS */
static bool parse_mount(char *line, const Cgroup *group, const char *controller, CgroupMount *mount)
{
    char *tail = strstr(line, group->is_version_1 ? " - cgroup " : " - cgroup2 ");
    if (!tail)
        return false;
    char *options = strrchr(tail, ' ') + 1;
    if (group->is_version_1 && !list_has(strsep(&options, "\n"), controller))
        return false;
    for (int skipped = 0; skipped < 3; skipped++)
        strsep(&line, " ");
    char *root = strsep(&line, " ");
    char *point = strsep(&line, " ");
    if (!line)
        return false;
    *mount = (CgroupMount){unescape(root), unescape(point)};
    return true;
}

/* Takes the mount that shows the most ancestors. If none shows the group, as in a container whose
 * process has been moved, the mount point stands in for it, as it does for HotSpot. */
void cgroup_find(Cgroup *group, const char *process, const char *controller)
{
    *group = (Cgroup){0};
    char path[PATH_MAX];
    FILE *mounts =
        read_membership(group, process, controller, path) ? open_in(process, "mountinfo") : NULL;
    if (!mounts)
        return;
    char *line = NULL;
    size_t best = 0;
    for (size_t capacity = 0; getline(&line, &capacity, mounts) > 0;) {
        CgroupMount mount;
        if (!parse_mount(line, group, controller, &mount))
            continue;
        const char *below = pathname_after(path, mount.root);
        if (below && pathname_after(below, "/..")) /* It is outside its cgroup namespace. */
            below = NULL;
        size_t rank = below ? strlen(below) + 1 : 0;
        if (rank < best || strlen(mount.point) + rank >= sizeof group->folder)
            continue;
        best = rank;
        group->mount_length = strlen(mount.point);
        stpcpy(stpcpy(group->folder, mount.point), below ? below : "");
    }
    free(line);
    fclose(mounts);
}

/* ---- Reading its limits ---- */

/* "max" and -1 mean none. Version 1 also says so with the largest multiple of the page size. */
static int64_t limit_of(int64_t number)
{
    return number > 0 && number < INT64_MAX / 2 ? number : CGROUP_UNLIMITED;
}

static int64_t read_limit(const char *folder, const char *name, const char *label)
{
    KernelFile file;
    kernel_file_read(&file, folder, name);
    return limit_of(kernel_file_number(&file, label));
}

static int64_t tightest(const Cgroup *group, int64_t (*read)(const char *folder))
{
    char folder[PATH_MAX];
    memcpy(folder, group->folder, sizeof folder);
    int64_t least = CGROUP_UNLIMITED;
    for (char *end = strchr(folder, '\0'); *folder && end && end >= folder + group->mount_length;
         end = strrchr(folder, '/')) {
        *end = '\0';
        int64_t limit = read(folder);
        least = MIN(least, limit);
    }
    return least;
}

/* hierarchical_memory_limit covers the ancestors that no mount shows. */
static int64_t memory_1(const char *folder)
{
    int64_t own = read_limit(folder, "memory.limit_in_bytes", "");
    int64_t inherited = read_limit(folder, "memory.stat", "hierarchical_memory_limit");
    return MIN(own, inherited);
}

static int64_t memory_2(const char *folder)
{
    return read_limit(folder, "memory.max", "");
}

static int64_t processors_for(int64_t quota, int64_t period)
{
    return MAX(quota, period) == CGROUP_UNLIMITED ? CGROUP_UNLIMITED : howmany(quota, period);
}

static int64_t processors_1(const char *folder)
{
    return processors_for(read_limit(folder, "cpu.cfs_quota_us", ""),
                          read_limit(folder, "cpu.cfs_period_us", ""));
}

static int64_t processors_2(const char *folder)
{
    return processors_for(read_limit(folder, "cpu.max", ""), read_limit(folder, "cpu.max", " "));
}

static int64_t tasks(const char *folder)
{
    return read_limit(folder, "pids.max", "");
}

int64_t cgroup_memory_bytes(const Cgroup *group)
{
    return tightest(group, group->is_version_1 ? memory_1 : memory_2);
}

int64_t cgroup_processors(const Cgroup *group)
{
    return tightest(group, group->is_version_1 ? processors_1 : processors_2);
}

int64_t cgroup_tasks(const Cgroup *group)
{
    return tightest(group, tasks);
}
