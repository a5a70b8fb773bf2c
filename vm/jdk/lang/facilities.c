/* What the class library asks about the machine, and about facilities of HotSpot's. */
#include "jdk/native.h"
#include "os/clock.h"
#include "runtime/isolate.h"

#include <string.h>

static bool supports_long_swap(void)
{
    return true;
}

/* Performance counters are for tools that read HotSpot's shared file. Here they are ordinary
 * buffers, so a template can hold them too. */
static Object *wrap_counter(Thread *t, Object *bytes)
{
    return call_static(t, "java/nio/ByteBuffer", "wrap", "([B)Ljava/nio/ByteBuffer;", bytes).l;
}

static Object *create_long_counter(Thread *t, UNUSED Handle self, UNUSED Handle name,
                                   UNUSED int32_t variability, UNUSED int32_t units, int64_t value)
{
    return wrap_counter(t, heap_alloc_bytes(t, &value, sizeof value));
}

static Object *create_bytes_counter(Thread *t, UNUSED Handle self, UNUSED Handle name,
                                    UNUSED int32_t variability, UNUSED int32_t units, Handle value,
                                    int32_t capacity)
{
    if (!exception_require(t, value))
        return NULL;
    Object *bytes = heap_alloc_primitives(t, 'B', capacity);
    if (!bytes)
        return NULL;
    int32_t length = array_length(handle_get(value));
    memcpy(ARRAY_DATA(bytes, char), ARRAY_DATA(handle_get(value), char),
           length < capacity ? length : capacity);
    return wrap_counter(t, bytes);
}

static Object *attach_counters(Thread *t)
{
    exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION,
                    "Atoll cannot attach to the performance counters of a JVM");
    return NULL;
}

static int64_t high_res_counter(Thread *t)
{
    return isolate_nano_time(t->isolate);
}

static int64_t ticks_per_second(void)
{
    return NS_PER_SECOND;
}

/* -1 says that the Vector API has no help from the VM. */
static int32_t max_lane_count(void)
{
    return -1;
}

/* Where every JVM on Linux leaves the files by which tools find it. */
static Object *shared_folder(Thread *t)
{
    return string_new(t, "/tmp");
}

static Object *cpu_features(Thread *t)
{
    return string_new(t, "");
}

static Object *agent_properties(UNUSED Thread *t, Handle properties)
{
    return handle_get(properties);
}

static bool is_preview_enabled(Thread *t)
{
    return t->isolate->options->enable_preview;
}

static const Native preview_natives[] = {
    NATIVE("isPreviewEnabled()Z", is_preview_enabled),
};

static const Native atomic_natives[] = {
    NATIVE("VMSupportsCS8()Z", supports_long_swap),
};

static const Native utf16_natives[] = {
    NATIVE_NOTHING("isBigEndian()Z"),
};

static const Native archive_natives[] = {
    NATIVE_NOTHING("isDumpingClassList0()Z"),     NATIVE_NOTHING("isDumpingArchive0()Z"),
    NATIVE_NOTHING("isSharingEnabled0()Z"),       NATIVE_NOTHING("logLambdaFormInvoker(L)V"),
    NATIVE_NOTHING("initializeFromArchive(L)V"),  NATIVE_NOTHING("defineArchivedModules(LL)V"),
    NATIVE_NOTHING("getRandomSeedForDumping()J"), NATIVE_NOTHING("getCDSConfigStatus()I"),
};

static const Native counter_natives[] = {
    NATIVE_NOTHING("registerNatives()V"),
    NATIVE("createLong(LIIJ)L", create_long_counter),
    NATIVE("createByteArray(LIILI)L", create_bytes_counter),
    NATIVE("attach(LII)L", attach_counters),
    NATIVE("attach0(I)L", attach_counters),
    NATIVE("highResCounter()J", high_res_counter),
    NATIVE("highResFrequency()J", ticks_per_second),
};

static const Native vector_natives[] = {
    NATIVE_NOTHING("registerNatives()I"),
    NATIVE("getMaxLaneCount(L)I", max_lane_count),
    NATIVE("getCPUFeatures()L", cpu_features),
};

static const Native tool_natives[] = {
    NATIVE("getVMTemporaryDirectory()L", shared_folder),
    NATIVE("initAgentProperties(L)L", agent_properties),
};

const NativeClass facility_natives[] = {
    NATIVE_CLASS("java/util/concurrent/atomic/AtomicLong", atomic_natives),
    NATIVE_CLASS("java/lang/StringUTF16", utf16_natives),
    NATIVE_CLASS("jdk/internal/misc/CDS", archive_natives),
    NATIVE_CLASS("jdk/internal/misc/PreviewFeatures", preview_natives),
    NATIVE_CLASS("jdk/internal/perf/Perf", counter_natives),
    NATIVE_CLASS("jdk/internal/vm/vector/VectorSupport", vector_natives),
    NATIVE_CLASS("jdk/internal/vm/VMSupport", tool_natives),
    {0},
};
