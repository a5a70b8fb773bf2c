/* OperatingSystemMXBean, in which the process is the isolate. */
#include "jdk/io/system.h"
#include "base/kernel_file.h"
#include "os/clock.h"
#include "os/lock.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

static AtollStatus status_of(const Thread *t)
{
    AtollStatus status;
    atoll_isolate_status(t->isolate, &status);
    return status;
}

static int64_t committed_memory(Thread *t)
{
    AtollStatus status = status_of(t);
    return (int64_t)(status.heap_committed_bytes + status.metaspace_bytes + status.native_bytes);
}

#define DEFINE_MEMORY_FIGURE(name, member)                                        \
    static int64_t name(void)                                                     \
    {                                                                             \
        struct sysinfo info;                                                      \
        return sysinfo(&info) == 0 ? (int64_t)(info.member * info.mem_unit) : -1; \
    }
DEFINE_MEMORY_FIGURE(total_memory, totalram)
DEFINE_MEMORY_FIGURE(free_memory, freeram)
DEFINE_MEMORY_FIGURE(total_swap, totalswap)
DEFINE_MEMORY_FIGURE(free_swap, freeswap)

static int64_t max_descriptors(Thread *t)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    uint32_t own = isolate_spec(t)->limits.open_files;
    return (int64_t)(own && own < limit.rlim_cur ? own : limit.rlim_cur);
}

static int64_t open_descriptors(Thread *t)
{
    DIR *directory = opendir("/proc/thread-self/fd");
    if (!directory) {
        throw_errno_with(t, JDK_INTERNAL_ERROR, "/proc/thread-self/fd");
        return -1;
    }
    int64_t count = -1; /* Leaves out the directory's own descriptor. */
    for (const struct dirent *entry; (entry = readdir(directory));)
        count += entry->d_name[0] != '.';
    closedir(directory);
    return count;
}

static int64_t cpu_time(Thread *t)
{
    return (int64_t)status_of(t).cpu_ns;
}

static int32_t configured_cpus(void)
{
    return get_nprocs_conf();
}

static int32_t online_cpus(void)
{
    return get_nprocs();
}

/* Nanoseconds. */
struct CpuTimes {
    int64_t busy;
    int64_t total;
};

enum { ISOLATE_TIMES = -2, ALL_CPUS = -1 };

/* From the CPU's line of /proc/stat. total is 0 if there is none. */
static CpuTimes read_cpu_times(Thread *t, int32_t cpu)
{
    enum { IDLE = 3, IO_WAIT = 4, COLUMNS = 8 };
    const char *label = cpu == ALL_CPUS ? "cpu " : scratch_printf(t, "\ncpu%d ", cpu);
    char *text = label ? read_whole_file(t, "/proc/stat", NULL) : NULL;
    char *next = text ? strstr(text, label) : NULL;
    CpuTimes times = {0, 0};
    if (next)
        next += strlen(label);
    for (int column = 0; next && column < COLUMNS; column++) {
        int64_t time = strtoll(next, &next, 10) * kernel_tick_ns();
        times.total += time;
        times.busy += column == IDLE || column == IO_WAIT ? 0 : time;
    }
    return times;
}

/* The busy share of the time since this isolate last asked about the same `which`. */
static double load_since_last(Thread *t, int32_t which, CpuTimes now)
{
    Isolate *isolate = t->isolate;
    size_t size = (configured_cpus() - ISOLATE_TIMES) * sizeof(CpuTimes);
    double load = -1;
    lock_acquire(&isolate->library.lock);
    if (!isolate->library.cpu_times &&
        (isolate->library.cpu_times = ledger_malloc(isolate->resources.ledger, size)))
        memset(isolate->library.cpu_times, 0, size);
    if (isolate->library.cpu_times && now.total) {
        CpuTimes *last = &isolate->library.cpu_times[which - ISOLATE_TIMES];
        int64_t elapsed = now.total - last->total;
        load = elapsed > 0 ? (double)(now.busy - last->busy) / (double)elapsed : 0;
        load = load < 0 ? 0 : load > 1 ? 1 : load;
        *last = now;
    }
    lock_release(&isolate->library.lock);
    return load;
}

static double isolate_load(Thread *t)
{
    int64_t available = (clock_now() - t->isolate->started_at) * online_cpus();
    return load_since_last(t, ISOLATE_TIMES, (CpuTimes){cpu_time(t), available});
}

static double system_load(Thread *t)
{
    return load_since_last(t, ALL_CPUS, read_cpu_times(t, ALL_CPUS));
}

static double cpu_load(Thread *t, UNUSED Handle self, int32_t cpu)
{
    return cpu >= 0 && cpu < configured_cpus() ? load_since_last(t, cpu, read_cpu_times(t, cpu))
                                               : -1;
}

static int64_t total_cpu_time(Thread *t)
{
    int64_t total = read_cpu_times(t, ALL_CPUS).total;
    return total ? total : -1;
}

static const Native bean_natives[] = {
    NATIVE_NOTHING("initialize0()V"),
    NATIVE("getCommittedVirtualMemorySize0()J", committed_memory),
    NATIVE("getTotalMemorySize0()J", total_memory),
    NATIVE("getFreeMemorySize0()J", free_memory),
    NATIVE("getTotalSwapSpaceSize0()J", total_swap),
    NATIVE("getFreeSwapSpaceSize0()J", free_swap),
    NATIVE("getMaxFileDescriptorCount0()J", max_descriptors),
    NATIVE("getOpenFileDescriptorCount0()J", open_descriptors),
    NATIVE("getProcessCpuTime0()J", cpu_time),
    NATIVE("getProcessCpuLoad0()D", isolate_load),
    NATIVE("getCpuLoad0()D", system_load),
    NATIVE("getSingleCpuLoad0(I)D", cpu_load),
    NATIVE("getHostConfiguredCpuCount0()I", configured_cpus),
    NATIVE("getHostOnlineCpuCount0()I", online_cpus),
    NATIVE("getHostTotalCpuTicks0()J", total_cpu_time),
};

const NativeClass system_bean_natives[] = {
    NATIVE_CLASS("com/sun/management/internal/OperatingSystemImpl", bean_natives),
    {0},
};
