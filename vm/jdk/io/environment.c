/* environment.c: the isolate's environment variables, and the size of the machine. */
#include <sys/statvfs.h>
#include <sys/sysinfo.h>

#include "jdk/io/system.h"
#include "jdk/lang/build.h"
#include "os/cgroup.h"

/* A byte[][] of each name followed by its value. Of two with the same name, Java takes the first.
 */
static Object *environment_list(Thread *t)
{
    AtollPairs env = isolate_spec(t)->env;
    const Object *sample = bytes_from_text(t, "");
    Handle array = build_array(t, sample ? object_class(sample) : NULL, 2 * (int64_t)env.count);
    for (size_t i = 0; i < env.count && !exception_pending(t); i++) {
        if (build_element(t, array, 2 * i, bytes_from_text(t, env.items[i].key)))
            build_element(t, array, 2 * i + 1, bytes_from_text(t, env.items[i].value));
    }
    return handle_get(array);
}

static const Native variable_natives[] = {
    NATIVE("environ()L", environment_list),
};

static int64_t machine_memory(void)
{
    struct sysinfo info;
    return sysinfo(&info) == 0 ? (int64_t)(info.totalram * info.mem_unit) : 0;
}

static int64_t machine_swap(void)
{
    struct sysinfo info;
    return sysinfo(&info) == 0 ? (int64_t)(info.totalswap * info.mem_unit) : 0;
}

static bool cgroups_enabled(Thread *t)
{
    return !t->isolate->options->ignores_container;
}

/* A container has its groups mounted read-only, or a limit on memory or processors. */
static bool cgroups_contain(Thread *t)
{
    Cgroup memory;
    Cgroup cpu;
    struct statvfs mount;
    cgroup_find(&memory, "/proc/self", "memory");
    cgroup_find(&cpu, "/proc/self", "cpu");
    return cgroups_enabled(t) &&
           ((statvfs(memory.folder, &mount) == 0 && (mount.f_flag & ST_RDONLY)) ||
            cgroup_memory_bytes(&memory) < machine_memory() ||
            cgroup_processors(&cpu) < get_nprocs());
}

static const Native cgroup_natives[] = {
    NATIVE("isContainerized0()Z", cgroups_contain),
    NATIVE("isUseContainerSupport()Z", cgroups_enabled),
    NATIVE("getTotalMemorySize0()J", machine_memory),
    NATIVE("getTotalSwapSize0()J", machine_swap),
};

const NativeClass environment_natives[] = {
    NATIVE_CLASS("java/lang/ProcessEnvironment", variable_natives),
    NATIVE_CLASS("jdk/internal/platform/CgroupMetrics", cgroup_natives),
    {0},
};
