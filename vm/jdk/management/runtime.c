/* RuntimeMXBean and ClassLoadingMXBean. */
#include "jdk/lang/build.h"
#include "os/clock.h"
#include "runtime/isolate.h"
#include "runtime/library.h"

#define MANAGEMENT_CLASS "sun/management/VMManagementImpl"

static Object *get_version(Thread *t)
{
    return string_new(t, "3.0");
}

/* The class library refuses the optional measurements that are not listed here. */
static void init_support(Thread *t)
{
    static const char *const supported[] = {
        "currentThreadCpuTimeSupport",  "otherThreadCpuTimeSupport",
        "threadAllocatedMemorySupport", "objectMonitorUsageSupport",
        "synchronizerUsageSupport",     "threadContentionMonitoringSupport",
        "compTimeMonitoringSupport",    "remoteDiagnosticCommandsSupport"};
    const Class *cls = native_class(t, MANAGEMENT_CLASS);
    for (size_t i = 0; cls && i < COUNT_OF(supported); i++)
        *(bool *)native_static(t, cls, supported[i]) = true;
}

static bool is_measured(void)
{
    return true;
}

static void count_record(void *count, UNUSED const AtollClassRecord *record)
{
    ++*(int64_t *)count;
}

static int64_t total_classes(Thread *t)
{
    int64_t count = (int64_t)t->isolate->classes.loaded + t->isolate->classes.inherited;
    atoll_isolate_template_classes(t->isolate, count_record, &count);
    return count;
}

static int64_t unloaded_classes(Thread *t)
{
    return (int64_t)t->isolate->classes.unloaded;
}

static bool is_verbose_class(Thread *t)
{
    return t->isolate->classes.is_verbose;
}

static void set_verbose_class(Thread *t, bool verbose)
{
    t->isolate->classes.is_verbose = verbose;
}

static int32_t process_id(Thread *t)
{
    return t->isolate->resources.pid.number;
}

static Object *vm_arguments(Thread *t)
{
    return call_static(t, "jdk/internal/misc/VM", "getRuntimeArguments", "()[Ljava/lang/String;").l;
}

static int64_t uptime_ms(Thread *t)
{
    return (clock_now() - t->isolate->started_at) / NS_PER_MS;
}

/* The class library asks only once, so the answer need not be the same every time. */
static int64_t start_time_ms(Thread *t)
{
    return clock_read(CLOCK_REALTIME) / NS_PER_MS - uptime_ms(t);
}

/* Code that another copy of the program has asked for costs this one nothing. */
static int64_t compile_ms(Thread *t)
{
    return t->isolate->tiering.compile_ns / NS_PER_MS;
}

/* Only the collector's pauses are counted. Each includes the wait for the threads to stop. */
static int64_t pause_count(Thread *t)
{
    AtollStatus status;
    atoll_isolate_status(t->isolate, &status);
    return (int64_t)(status.young_collections + status.full_collections);
}

static int64_t paused_ms(Thread *t)
{
    AtollStatus status;
    atoll_isolate_status(t->isolate, &status);
    return (int64_t)(status.young_pause_ns + status.full_pause_ns) / NS_PER_MS;
}

static int64_t unpaused_ms(Thread *t)
{
    return uptime_ms(t) - paused_ms(t);
}

static int32_t available_processors(Thread *t)
{
    Object *runtime = call_static(t, "java/lang/Runtime", "getRuntime", "()Ljava/lang/Runtime;").l;
    return call_virtual(t, runtime, "availableProcessors", "()I").i;
}

static const Native management_natives[] = {
    NATIVE("getVersion0()L", get_version),
    NATIVE("initOptionalSupportFields()V", init_support),
    NATIVE("isThreadCpuTimeEnabled()Z", is_measured),
    NATIVE("isThreadAllocatedMemoryEnabled()Z", is_measured),
    NATIVE("getTotalClassCount()J", total_classes),
    NATIVE("getUnloadedClassCount()J", unloaded_classes),
    NATIVE("getVerboseClass()Z", is_verbose_class),
    NATIVE("getProcessId()I", process_id),
    NATIVE("getVmArguments0()L", vm_arguments),
    NATIVE("getStartupTime()J", start_time_ms),
    NATIVE("getUptime0()J", uptime_ms),
    NATIVE("getAvailableProcessors()I", available_processors),
    NATIVE("getTotalCompileTime()J", compile_ms),
    NATIVE("getSafepointCount()J", pause_count),
    NATIVE("getTotalSafepointTime()J", paused_ms),
    NATIVE_NOTHING("getSafepointSyncTime()J"),
    NATIVE("getTotalApplicationNonStoppedTime()J", unpaused_ms),
};

/* The VM's own threads belong to no isolate, so none are reported. */
static const Native internal_thread_natives[] = {
    NATIVE_NOTHING("getInternalThreadCount()I"),
    NATIVE_NOTHING("getInternalThreadTimes0(LL)I"),
};

static const Native loading_natives[] = {
    NATIVE("setVerboseClass(Z)V", set_verbose_class),
};

const NativeClass runtime_bean_natives[] = {
    NATIVE_CLASS(MANAGEMENT_CLASS, management_natives),
    NATIVE_CLASS("sun/management/ClassLoadingImpl", loading_natives),
    NATIVE_CLASS("sun/management/HotspotThread", internal_thread_natives),
    {0},
};
