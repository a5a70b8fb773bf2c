/* System, Runtime, Shutdown and jdk.internal.misc.VM, as one isolate sees them. */
#include <unistd.h>

#include "jdk/lang/arraycopy.h"
#include "jdk/lang/build.h"
#include "jdk/management/gc_log.h"
#include "os/allowance.h"
#include "os/clock.h"
#include "runtime/isolate.h"

enum { MAX_LIBRARY_NAME = 240, PERCENT_PER_PROCESSOR = 100 };

/* The fields are final, so Java code cannot set them. */
static void set_stream(Thread *t, const char *name, Handle stream)
{
    FrameIterator it = frames_of(t);
    frames_next(&it);
    ref_store(t, native_static(t, it.method->holder, name), handle_get(stream));
}

static void set_in(Thread *t, Handle stream)
{
    set_stream(t, "in", stream);
}

static void set_out(Thread *t, Handle stream)
{
    set_stream(t, "out", stream);
}

static void set_err(Thread *t, Handle stream)
{
    set_stream(t, "err", stream);
}

static int64_t current_time_millis(void)
{
    return clock_read(CLOCK_REALTIME) / NS_PER_MS;
}

static int64_t nano_time(Thread *t)
{
    return isolate_nano_time(t->isolate);
}

static int32_t identity_hash_code(Thread *t, Handle object)
{
    return handle_get(object) ? object_identity_hash(t, handle_get(object)) : 0;
}

static Object *map_library_name(Thread *t, Handle name)
{
    if (!exception_require(t, name))
        return NULL;
    if (library_string_chars(t, handle_get(name)).length > MAX_LIBRARY_NAME) {
        exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION, "name too long");
        return NULL;
    }
    const char *text = string_to_modified_utf8(t, handle_get(name));
    const char *file = text ? scratch_printf(t, "lib%s.so", text) : NULL;
    return file ? string_new(t, file) : NULL;
}

/* A CPU quota lowers the count, as a container's does for java, so that pools are sized to it. */
static int32_t available_processors(Thread *t)
{
    const Options *options = t->isolate->options;
    if (options->processors)
        return (int32_t)options->processors;
    int64_t count = allowance_processors();
    int64_t quota = ((int64_t)options->spec.limits.cpu_percent + PERCENT_PER_PROCESSOR - 1) /
                    PERCENT_PER_PROCESSOR;
    return (int32_t)(quota && quota < count ? quota : count);
}

static int64_t free_memory(Thread *t)
{
    HeapUsage usage = heap_usage(t->isolate->heap);
    return usage.committed_bytes > usage.used_bytes
               ? (int64_t)(usage.committed_bytes - usage.used_bytes)
               : 0;
}

static int64_t total_memory(Thread *t)
{
    return (int64_t)heap_usage(t->isolate->heap).committed_bytes;
}

static int64_t max_memory(Thread *t)
{
    return (int64_t)heap_usage(t->isolate->heap).max_bytes;
}

static void collect(Thread *t)
{
    if (!t->isolate->options->no_explicit_collections)
        heap_collect(t);
}

static void halt(Thread *t, int32_t status)
{
    gc_log_flush(t);
    isolate_halt(t, status);
}

#define ID_NATIVE(call)            \
    static int64_t vm_##call(void) \
    {                              \
        return call();             \
    }
ID_NATIVE(getuid)
ID_NATIVE(geteuid)
ID_NATIVE(getgid)
ID_NATIVE(getegid)

/* -1 tells the caller that its offset is too far from the present, so that it tries a nearer
 * one. */
static int64_t nano_time_adjustment(UNUSED Thread *t, int64_t offset_seconds)
{
    const int64_t reach = INT64_C(1) << 32;
    int64_t now = clock_read(CLOCK_REALTIME);
    int64_t seconds = now / NS_PER_SECOND - offset_seconds;
    return seconds >= reach || seconds <= -reach ? -1
                                                 : seconds * NS_PER_SECOND + now % NS_PER_SECOND;
}

static Object *runtime_arguments(Thread *t)
{
    AtollStrings arguments = t->isolate->options->arguments;
    Handle array = build_array(t, known.string, (int64_t)arguments.count);
    for (size_t i = 0; i < arguments.count && !exception_pending(t); i++)
        build_element(t, array, i, string_new(t, arguments.items[i]));
    return handle_get(array);
}

static const Native system_class_natives[] = {
    NATIVE_NOTHING("registerNatives()V"),
    NATIVE("setIn0(L)V", set_in),
    NATIVE("setOut0(L)V", set_out),
    NATIVE("setErr0(L)V", set_err),
    NATIVE("currentTimeMillis()J", current_time_millis),
    NATIVE("nanoTime()J", nano_time),
    NATIVE("arraycopy(LILII)V", system_arraycopy),
    NATIVE("identityHashCode(L)I", identity_hash_code),
    NATIVE("mapLibraryName(L)L", map_library_name),
};

static const Native runtime_natives[] = {
    NATIVE("availableProcessors()I", available_processors),
    NATIVE("freeMemory()J", free_memory),
    NATIVE("totalMemory()J", total_memory),
    NATIVE("maxMemory()J", max_memory),
    NATIVE("gc()V", collect),
};

static const Native shutdown_natives[] = {
    NATIVE_NOTHING("beforeHalt()V"),
    NATIVE("halt0(I)V", halt),
};

static const Native vm_natives[] = {
    NATIVE_NOTHING("initialize()V"),
    NATIVE("getuid()J", vm_getuid),
    NATIVE("geteuid()J", vm_geteuid),
    NATIVE("getgid()J", vm_getgid),
    NATIVE("getegid()J", vm_getegid),
    NATIVE("getNanoTimeAdjustment(J)J", nano_time_adjustment),
    NATIVE("getRuntimeArguments()L", runtime_arguments),
};

const NativeClass system_natives[] = {
    NATIVE_CLASS("java/lang/System", system_class_natives),
    NATIVE_CLASS("java/lang/Runtime", runtime_natives),
    NATIVE_CLASS("java/lang/Shutdown", shutdown_natives),
    NATIVE_CLASS("jdk/internal/misc/VM", vm_natives),
    {0},
};
