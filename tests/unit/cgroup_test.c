/* Each test lays out, in a folder of its own, /proc/self and the cgroup mounts of one kind of
 * host. */
#include "os/cgroup.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NO_LIMIT_1 "9223372036854771712\n"

static char folder[] = "/tmp/atoll-cgroup-XXXXXX";

static void enter_folder(void)
{
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *status,
                        __attribute__((unused)) int kind, __attribute__((unused)) struct FTW *walk)
{
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

TestSuite(cgroup, .init = enter_folder, .fini = remove_folder);

static void put(const char *path, const char *text)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char parent[PATH_MAX];
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0700);
    }
    FILE *file = fopen(path, "we");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0, "%s", path);
}

static void expect_limit(const char *controller, int64_t (*read)(const Cgroup *), int64_t expected)
{
    Cgroup group;
    cgroup_find(&group, "self", controller);
    int64_t limit = read(&group);
    cr_expect_eq(limit, expected, "%s in '%s': %lld", controller, group.folder, (long long)limit);
}

static void expect_limits(int64_t memory_bytes, int64_t processors, int64_t tasks)
{
    expect_limit("memory", cgroup_memory_bytes, memory_bytes);
    expect_limit("cpu", cgroup_processors, processors);
    expect_limit("pids", cgroup_tasks, tasks);
}

Test(cgroup, without_cgroups_there_is_no_limit)
{
    expect_limits(CGROUP_UNLIMITED, CGROUP_UNLIMITED, CGROUP_UNLIMITED);
    put("self/cgroup", "0::/a\nnonsense\n");
    put("self/mountinfo", "1 0 8:1 / / rw - ext4 /dev/sda1 rw\n - cgroup2 \n");
    expect_limits(CGROUP_UNLIMITED, CGROUP_UNLIMITED, CGROUP_UNLIMITED);
}

Test(cgroup, version_2_takes_the_tightest_of_the_ancestors)
{
    put("self/cgroup", "0::/system.slice/a:b.service\n");
    put("self/mountinfo", "30 24 0:26 / sys/my\\040groups rw shared:4 - cgroup2 cgroup2 rw\n");
    put("sys/memory.max", "1\n"); /* Above the mount point. */
    put("sys/my groups/system.slice/a:b.service/memory.max", "max\n");
    put("sys/my groups/system.slice/a:b.service/cpu.max", "max 100000\n");
    put("sys/my groups/system.slice/a:b.service/pids.max", "max\n");
    expect_limits(CGROUP_UNLIMITED, CGROUP_UNLIMITED, CGROUP_UNLIMITED);

    put("sys/my groups/system.slice/memory.max", "3000\n");
    put("sys/my groups/system.slice/cpu.max", "125000 50000\n");
    put("sys/my groups/system.slice/pids.max", "70\n");
    expect_limits(3000, 3, 70);

    put("sys/my groups/system.slice/a:b.service/memory.max", "2000\n");
    put("sys/my groups/system.slice/a:b.service/cpu.max", "1000 100000\n");
    put("sys/my groups/system.slice/a:b.service/pids.max", "80\n");
    expect_limits(2000, 1, 70);
}

Test(cgroup, a_namespace_has_its_limits_at_the_mount_point)
{
    put("self/cgroup", "0::/\n");
    put("self/mountinfo", "30 24 0:26 / cg ro - cgroup2 cgroup rw,nsdelegate\n");
    put("cg/memory.max", "2000\n");
    put("cg/cpu.max", "200000 100000\n");
    expect_limits(2000, 2, CGROUP_UNLIMITED);

    put("self/cgroup", "0::/../other\n");
    put("other/memory.max", "1\n");
    expect_limits(2000, 2, CGROUP_UNLIMITED);
}

Test(cgroup, version_1_has_a_hierarchy_for_each_list_of_controllers)
{
    put("self/cgroup", "5:cpuset:/set\n4:memory:/m/n\n3:cpu,cpuacct:/c\n1:name=systemd:/\n0::/u\n");
    put("self/mountinfo", "31 30 0:27 / cpuset rw - cgroup cgroup rw,cpuset\n"
                          "32 30 0:28 / memory rw - cgroup cgroup rw,memory\n"
                          "33 30 0:29 / cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
                          "34 30 0:30 / unified rw - cgroup2 cgroup2 rw\n");
    put("memory/m/n/memory.limit_in_bytes", NO_LIMIT_1);
    put("cpu,cpuacct/c/cpu.cfs_quota_us", "-1\n");
    put("cpu,cpuacct/c/cpu.cfs_period_us", "100000\n");
    put("unified/u/pids.max", "90\n");
    expect_limits(CGROUP_UNLIMITED, CGROUP_UNLIMITED, 90);

    put("memory/m/memory.limit_in_bytes", "4096\n");
    put("cpu,cpuacct/c/cpu.cfs_quota_us", "150000\n");
    expect_limits(4096, 2, 90);
}

Test(cgroup, a_container_of_version_1_mounts_only_its_own_group)
{
    put("self/cgroup", "4:memory:/docker/ab/inner\n");
    put("self/mountinfo", "32 30 0:28 /docker/ab memory ro master:9 - cgroup cgroup rw,memory\n"
                          "33 30 0:28 /docker/a stranger ro - cgroup cgroup rw,memory\n");
    put("stranger/memory.limit_in_bytes", "1\n");
    put("memory/memory.limit_in_bytes", NO_LIMIT_1);
    put("memory/memory.stat", "cache 0\nhierarchical_memory_limit 8192\n");
    expect_limit("memory", cgroup_memory_bytes, 8192);

    put("memory/inner/memory.limit_in_bytes", "4096\n");
    expect_limit("memory", cgroup_memory_bytes, 4096);
}
