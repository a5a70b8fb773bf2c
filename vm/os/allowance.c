#include "os/allowance.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "atoll.h"
#include "base/kernel_file.h"
#include "os/cgroup.h"

enum {
    MAX_PROCESSORS = 8192, /* The most that Linux can be built for. */
    OVERCOMMIT_STRICT = 2,
    ADDRESS_SPACE_PER_RESERVATION = 32,
    OWN_ADDRESS_BYTES = 512 << 20, /* The program, the JDK's image and the VM's threads. */
    LEAST_RESERVATION = 16 << 20,
};

static struct {
    pthread_once_t once;
    Cgroup memory;
    Cgroup cpu;
    _Atomic int64_t memory_bytes;
    _Atomic int64_t processors;
    _Atomic bool is_overcommit_strict;
    _Atomic int64_t data_bytes;
    _Atomic int64_t address_bytes;
} limits = {.once = PTHREAD_ONCE_INIT};

static int64_t read_sysctl(const char *name)
{
    KernelFile file;
    kernel_file_read(&file, "/proc/sys", name);
    return kernel_file_number(&file, "");
}

static int64_t read_ulimit(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur < INT64_MAX ? (int64_t)limit.rlim_cur
                                                                          : INT64_MAX;
}

static void read_limits(void)
{
    limits.memory_bytes = cgroup_memory_bytes(&limits.memory);
    limits.processors = cgroup_processors(&limits.cpu);
    limits.is_overcommit_strict = read_sysctl("vm/overcommit_memory") == OVERCOMMIT_STRICT;
    limits.data_bytes = read_ulimit(RLIMIT_DATA);
    limits.address_bytes = read_ulimit(RLIMIT_AS);
}

static void find_limits(void)
{
    cgroup_find(&limits.memory, "/proc/self", "memory");
    cgroup_find(&limits.cpu, "/proc/self", "cpu");
    read_limits();
}

void allowance_refresh(void)
{
    pthread_once(&limits.once, find_limits);
    read_limits();
}

static void tighten(AtollBound *bound, int64_t value, const char *name)
{
    if (value > 0 && value < bound->value)
        *bound = (AtollBound){value, name};
}

static AtollBound memory_bound(void)
{
    pthread_once(&limits.once, find_limits);
    AtollBound bound = {sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), "the machine's memory"};
    tighten(&bound, limits.memory_bytes,
            limits.memory.is_version_1 ? "the cgroup's memory.limit_in_bytes"
                                       : "the cgroup's memory.max");
    tighten(&bound, limits.address_bytes - OWN_ADDRESS_BYTES, "what ulimit -v leaves");
    return bound;
}

uint64_t allowance_memory_bytes(void)
{
    return (uint64_t)memory_bound().value;
}

/* The affinity mask is always within the cgroup's cpuset. */
int32_t allowance_processors(void)
{
    pthread_once(&limits.once, find_limits);
    cpu_set_t allowed[MAX_PROCESSORS / CPU_SETSIZE];
    int64_t count = sched_getaffinity(0, sizeof allowed, allowed) == 0
                        ? CPU_COUNT_S(sizeof allowed, allowed)
                        : sysconf(_SC_NPROCESSORS_ONLN);
    int64_t quota = limits.processors;
    return (int32_t)MIN(count, quota);
}

bool allowance_charges_commit(void)
{
    pthread_once(&limits.once, find_limits);
    return limits.is_overcommit_strict || limits.data_bytes != INT64_MAX;
}

bool allowance_limits_addresses(void)
{
    pthread_once(&limits.once, find_limits);
    return limits.address_bytes != INT64_MAX;
}

size_t allowance_reservation(size_t wanted)
{
    pthread_once(&limits.once, find_limits);
    size_t share = (size_t)limits.address_bytes / ADDRESS_SPACE_PER_RESERVATION;
    while (wanted > share && wanted > LEAST_RESERVATION)
        wanted /= 2;
    return wanted;
}

static void add_to_cause(Cause *cause, const char *text)
{
    size_t used = strlen(cause->text);
    snprintf(cause->text + used, sizeof cause->text - used, "; %s", text);
}

Cause allowance_cause(int error)
{
    static const struct {
        int error;
        int resource;
        char option;
        int shift;
        const char *unit;
    } ulimits[] = {
        {ENOMEM, RLIMIT_AS, 'v', 20, " MiB"},   {ENOMEM, RLIMIT_DATA, 'd', 20, " MiB"},
        {EAGAIN, RLIMIT_AS, 'v', 20, " MiB"},   {EAGAIN, RLIMIT_DATA, 'd', 20, " MiB"},
        {EAGAIN, RLIMIT_NPROC, 'u', 0, ""},     {EMFILE, RLIMIT_NOFILE, 'n', 0, ""},
        {EFBIG, RLIMIT_FSIZE, 'f', 10, " KiB"},
    };
    Cause cause;
    snprintf(cause.text, sizeof cause.text, "%s", strerror(error));
    for (size_t i = 0; i < sizeof ulimits / sizeof *ulimits; i++) {
        int64_t value = ulimits[i].error == error ? read_ulimit(ulimits[i].resource) : INT64_MAX;
        if (value == INT64_MAX)
            continue;
        char text[64];
        snprintf(text, sizeof text, "ulimit -%c is %lld%s", ulimits[i].option,
                 (long long)(value >> ulimits[i].shift), ulimits[i].unit);
        add_to_cause(&cause, text);
    }
    if ((error == ENOMEM || error == EAGAIN) && limits.is_overcommit_strict)
        add_to_cause(&cause, "vm.overcommit_memory is 2");
    return cause;
}

AtollBounds atoll_bounds(void)
{
    const AtollBound none = {INT64_MAX, "nothing"};
    AtollBounds bounds = {memory_bound(), none, none, allowance_charges_commit()};

    tighten(&bounds.threads, read_ulimit(RLIMIT_NPROC), "ulimit -u");
    tighten(&bounds.threads, read_sysctl("kernel/pid_max"), "kernel.pid_max");
    tighten(&bounds.threads, read_sysctl("kernel/threads-max"), "kernel.threads-max");
    Cgroup pids;
    cgroup_find(&pids, "/proc/self", "pids");
    tighten(&bounds.threads, cgroup_tasks(&pids), "the cgroup's pids.max");

    tighten(&bounds.mappings, read_sysctl("vm/max_map_count"), "vm.max_map_count");
    return bounds;
}

int32_t atoll_processors(void)
{
    return allowance_processors();
}
