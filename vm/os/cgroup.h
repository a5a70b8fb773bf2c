/* cgroup.h: the limits that control groups, of version 1 or 2, put on a process.
 *
 * A group's ancestors limit it too, as far as the mounts show them. Where there is no limit, or no
 * way to read one, the answer is CGROUP_UNLIMITED. */
#ifndef VM_OS_CGROUP_H
#define VM_OS_CGROUP_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CGROUP_UNLIMITED INT64_MAX

/* The process's group for one controller. */
typedef struct {
    char folder[PATH_MAX]; /* Empty if no mount shows it. */
    size_t mount_length;   /* The length of the mount point, with which folder starts. */
    bool is_version_1;
} Cgroup;

/* process is a folder such as /proc/self, and controller is "memory", "cpu" or "pids". */
void cgroup_find(Cgroup *group, const char *process, const char *controller);

/* Each of these reads the files anew. The group must have been found for the matching
 * controller. */
int64_t cgroup_memory_bytes(const Cgroup *group);
int64_t cgroup_processors(const Cgroup *group); /* The quota, rounded up. */
int64_t cgroup_tasks(const Cgroup *group);

#endif
