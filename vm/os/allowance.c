#include "os/allowance.h"

#include <pthread.h>
#include <sched.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "atoll.h"
#include "os/cgroup.h"
#include "os/kernel_file.h"

enum { MAX_PROCESSORS = 8192 }; /* The most that Linux can be built for. */

static struct {
    pthread_once_t once;
    Cgroup memory;
    Cgroup cpu;
    _Atomic int64_t memory_bytes;
    _Atomic int64_t processors;
} cgroups = {.once = PTHREAD_ONCE_INIT};

static void read_cgroups(void)
{
    cgroups.memory_bytes = cgroup_memory_bytes(&cgroups.memory);
    cgroups.processors = cgroup_processors(&cgroups.cpu);
}

static void find_cgroups(void)
{
    cgroup_find(&cgroups.memory, "/proc/self", "memory");
    cgroup_find(&cgroups.cpu, "/proc/self", "cpu");
    read_cgroups();
}

void allowance_refresh(void)
{
    pthread_once(&cgroups.once, find_cgroups);
    read_cgroups();
}

static void tighten(AtollBound *bound, int64_t value, const char *name)
{
    if (value > 0 && value < bound->value)
        *bound = (AtollBound){value, name};
}

static AtollBound memory_bound(void)
{
    pthread_once(&cgroups.once, find_cgroups);
    AtollBound bound = {sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), "the machine's memory"};
    tighten(&bound, cgroups.memory_bytes,
            cgroups.memory.is_version_1 ? "the cgroup's memory.limit_in_bytes"
                                        : "the cgroup's memory.max");
    return bound;
}

uint64_t allowance_memory_bytes(void)
{
    return (uint64_t)memory_bound().value;
}

/* The affinity mask is always within the cgroup's cpuset. */
int32_t allowance_processors(void)
{
    pthread_once(&cgroups.once, find_cgroups);
    cpu_set_t allowed[MAX_PROCESSORS / CPU_SETSIZE];
    int64_t count = sched_getaffinity(0, sizeof allowed, allowed) == 0
                        ? CPU_COUNT_S(sizeof allowed, allowed)
                        : sysconf(_SC_NPROCESSORS_ONLN);
    int64_t quota = cgroups.processors;
    return (int32_t)MIN(count, quota);
}

static int64_t read_sysctl(const char *name)
{
    KernelFile file;
    kernel_file_read(&file, "/proc/sys", name);
    return kernel_file_number(&file, "");
}

AtollBounds atoll_bounds(void)
{
    const AtollBound none = {INT64_MAX, "nothing"};
    AtollBounds bounds = {memory_bound(), none, none};

    struct rlimit processes;
    if (getrlimit(RLIMIT_NPROC, &processes) == 0)
        tighten(&bounds.threads, (int64_t)processes.rlim_cur, "ulimit -u");
    tighten(&bounds.threads, read_sysctl("kernel/pid_max"), "kernel.pid_max");
    tighten(&bounds.threads, read_sysctl("kernel/threads-max"), "kernel.threads-max");
    Cgroup pids;
    cgroup_find(&pids, "/proc/self", "pids");
    tighten(&bounds.threads, cgroup_tasks(&pids), "the cgroup's pids.max");

    tighten(&bounds.mappings, read_sysctl("vm/max_map_count"), "vm.max_map_count");
    return bounds;
}
