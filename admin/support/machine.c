#include "admin/support/machine.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The start of a file that the kernel makes up; empty if there is no such file. */
typedef struct {
    char text[8192];
} KernelFile;

static void read_file(KernelFile *file, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd >= 0 ? read(fd, file->text, sizeof file->text - 1) : 0;
    file->text[size > 0 ? size : 0] = '\0';
    if (fd >= 0)
        close(fd);
}

static int64_t number_after(const KernelFile *file, const char *label)
{
    const char *at = strstr(file->text, label);
    return at ? strtoll(at + strlen(label), NULL, 10) : 0;
}

static void tighten(KernelLimit *limit, int64_t value, const char *name)
{
    if (value > 0 && value < limit->value)
        *limit = (KernelLimit){value, name};
}

static void tighten_by_file(KernelLimit *limit, const char *path, const char *name)
{
    KernelFile file;
    read_file(&file, path);
    tighten(limit, number_after(&file, ""), name);
}

/* The limits of a group's ancestors apply too. controller is empty for cgroup version 2. */
static void tighten_by_cgroup(KernelLimit *limit, const char *controller, const char *file,
                              const char *name)
{
    KernelFile groups;
    read_file(&groups, "/proc/self/cgroup");
    char label[32];
    snprintf(label, sizeof label, ":%s:", controller);
    char *group = strstr(groups.text, label);
    if (!group)
        return;
    group += strlen(label);
    for (char *end = strchrnul(group, '\n'); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[PATH_MAX];
        snprintf(path, sizeof path, "/sys/fs/cgroup/%s%s/%s", controller, group, file);
        tighten_by_file(limit, path, name);
    }
}

KernelLimits machine_limits(void)
{
    const KernelLimit none = {INT64_MAX, "nothing"};
    KernelLimits limits = {none, none, none};

    tighten(&limits.memory_bytes, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
            "the machine's memory");
    tighten_by_cgroup(&limits.memory_bytes, "", "memory.max", "the cgroup's memory.max");
    tighten_by_cgroup(&limits.memory_bytes, "memory", "memory.limit_in_bytes",
                      "the cgroup's memory.limit_in_bytes");

    struct rlimit processes;
    if (getrlimit(RLIMIT_NPROC, &processes) == 0)
        tighten(&limits.threads, (int64_t)processes.rlim_cur, "ulimit -u");
    tighten_by_file(&limits.threads, "/proc/sys/kernel/pid_max", "kernel.pid_max");
    tighten_by_file(&limits.threads, "/proc/sys/kernel/threads-max", "kernel.threads-max");
    tighten_by_cgroup(&limits.threads, "", "pids.max", "the cgroup's pids.max");
    tighten_by_cgroup(&limits.threads, "pids", "pids.max", "the cgroup's pids.max");

    tighten_by_file(&limits.mappings, "/proc/sys/vm/max_map_count", "vm.max_map_count");
    return limits;
}

Usage machine_usage(void)
{
    KernelFile status;
    read_file(&status, "/proc/self/status");
    int64_t kib = number_after(&status, "\nRssAnon:") + number_after(&status, "\nVmSwap:") +
                  number_after(&status, "\nVmPTE:");
    return (Usage){kib << 10, number_after(&status, "\nThreads:")};
}

int64_t machine_count_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return 0;
    int64_t count = 0;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;)
        count++;
    free(line);
    fclose(maps);
    return count;
}

Footprint machine_footprint(void)
{
    KernelFile rollup;
    read_file(&rollup, "/proc/self/smaps_rollup");
    int64_t private_kib = number_after(&rollup, "\nPss_Anon:");
    return (Footprint){(number_after(&rollup, "\nPss:") - private_kib) << 10, private_kib << 10};
}
