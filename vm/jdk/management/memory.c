/* MemoryMXBean, and the beans of the pools and collectors.
 *
 * They go by the names of HotSpot's serial collector, whose design is the same, since monitoring
 * libraries tell the generations apart by name. */
#include "jdk/management/memory.h"

#include "classes/loader.h"
#include "jdk/lang/build.h"
#include "os/clock.h"
#include "runtime/isolate.h"
#include "runtime/library.h"

static const int64_t UNDEFINED = -1;

static const struct {
    const char *name;
    unsigned related; /* A pool's managers, or a manager's pools. */
} beans[NOTIFIER] = {
    [YOUNG_POOL] = {"Eden Space", 1 << YOUNG_COLLECTOR | 1 << FULL_COLLECTOR},
    [OLD_POOL] = {"Tenured Gen", 1 << FULL_COLLECTOR},
    [CLASS_POOL] = {"Metaspace", 1 << CLASS_MANAGER},
    [YOUNG_COLLECTOR] = {"Copy", 1 << YOUNG_POOL},
    [FULL_COLLECTOR] = {"MarkSweepCompact", 1 << YOUNG_POOL | 1 << OLD_POOL},
    [CLASS_MANAGER] = {"Metaspace Manager", 1 << CLASS_POOL},
};

static Object *new_bean(Thread *t, Bean bean)
{
    Object *name = string_new(t, beans[bean].name);
    if (bean < POOL_COUNT)
        return call_new(t, "sun/management/MemoryPoolImpl", "(" STRING "ZJJ)V", name,
                        bean != CLASS_POOL, bean == YOUNG_POOL ? UNDEFINED : 0,
                        bean == CLASS_POOL ? UNDEFINED : 0);
    if (bean == CLASS_MANAGER)
        return call_new(t, "sun/management/MemoryManagerImpl", "(" STRING ")V", name);
    /* A program's modules need not include jdk.management. */
    Handle text = handle_new(t, name);
    bool is_extended = name && loader_find_boot(t, COLLECTOR_CLASS);
    return call_new(t, is_extended ? COLLECTOR_CLASS : "sun/management/GarbageCollectorImpl",
                    "(" STRING ")V", handle_get(text));
}

static bool make_beans(Thread *t)
{
    if (isolate_root(t, ROOT_MEMORY_BEANS))
        return true;
    Handle all = build_array(t, known.object, BEAN_SLOTS);
    for (Bean bean = 0; bean < NOTIFIER && !exception_pending(t); bean++)
        build_element(t, all, bean, new_bean(t, bean));
    if (!exception_pending(t))
        __sync_bool_compare_and_swap(&t->isolate->roots[ROOT_MEMORY_BEANS], 0,
                                     ref_encode(t, handle_get(all)));
    return !exception_pending(t);
}

Object *bean_object(const Thread *t, Bean bean)
{
    return array_get(t, isolate_root(t, ROOT_MEMORY_BEANS), bean);
}

const char *bean_name(Bean bean)
{
    return beans[bean].name;
}

static Bean bean_of(const Thread *t, Handle object)
{
    Bean bean = 0;
    while (bean < CLASS_MANAGER && bean_object(t, bean) != handle_get(object))
        bean++;
    return bean;
}

/* An array of pools or of managers. set has a bit for each Bean. */
static Object *bean_array(Thread *t, unsigned set)
{
    const char *type = set < 1 << POOL_COUNT ? "java/lang/management/MemoryPoolMXBean"
                                             : "java/lang/management/MemoryManagerMXBean";
    Object *array = handle_get(
        build_array(t, make_beans(t) ? native_class(t, type) : NULL, __builtin_popcount(set)));
    for (size_t i = 0; array && set; set &= set - 1)
        array_set(t, array, i++, bean_object(t, __builtin_ctz(set)));
    return array;
}

static Object *all_pools(Thread *t)
{
    return bean_array(t, (1 << POOL_COUNT) - 1);
}

static Object *all_managers(Thread *t)
{
    return bean_array(t, (1 << NOTIFIER) - (1 << POOL_COUNT));
}

static Object *related_beans(Thread *t, Handle self)
{
    return bean_array(t, beans[bean_of(t, self)].related);
}

/* A max of 0 means that there is none. */
static Object *new_usage(Thread *t, uint64_t used, uint64_t committed, uint64_t max)
{
    committed = committed > used ? committed : used;
    return call_new(t, USAGE_CLASS, "(JJJJ)V", (int64_t)0, (int64_t)used, (int64_t)committed,
                    max ? (int64_t)(max > committed ? max : committed) : UNDEFINED);
}

/* Only eden commits memory ahead of its use. The old generation may take all the heap. */
Object *pool_usage(Thread *t, Bean pool, Generations used)
{
    HeapUsage now = heap_usage(t->isolate->heap);
    if (pool == YOUNG_POOL)
        return new_usage(t, used.young_bytes, now.young_committed_bytes, 0);
    if (pool == OLD_POOL)
        return new_usage(t, used.old_bytes, 0, now.max_bytes);
    return new_usage(t, t->isolate->classes.metaspace_bytes, 0,
                     t->isolate->options->spec.limits.metaspace_bytes);
}

static Object *get_total_usage(Thread *t, UNUSED Handle self, bool of_heap)
{
    HeapUsage now = heap_usage(t->isolate->heap);
    return of_heap ? new_usage(t, now.used_bytes, now.committed_bytes, now.max_bytes)
                   : pool_usage(t, CLASS_POOL, (Generations){0});
}

static Object *get_usage(Thread *t, Handle self)
{
    return pool_usage(t, bean_of(t, self), history_now(t->isolate->heap));
}

static Object *get_peak_usage(Thread *t, Handle self)
{
    return pool_usage(t, bean_of(t, self), history_peak(t->isolate->heap));
}

static void reset_peak_usage(Thread *t, Handle self)
{
    if (bean_of(t, self) != CLASS_POOL)
        history_reset_peak(t->isolate->heap, bean_of(t, self) == OLD_POOL);
}

uint64_t collector_count(const Thread *t, bool is_full)
{
    HeapUsage now = heap_usage(t->isolate->heap);
    return is_full ? now.full_collections : now.young_collections;
}

static CollectionRecord last_collection(const Thread *t, bool is_full)
{
    return history_find(t->isolate->heap, is_full, collector_count(t, is_full));
}

static Object *get_collection_usage(Thread *t, Handle self)
{
    Bean pool = bean_of(t, self);
    CollectionRecord young = last_collection(t, false);
    CollectionRecord full = last_collection(t, true);
    bool after_young = pool == YOUNG_POOL && young.ended_at > full.ended_at;
    return pool == CLASS_POOL ? NULL : pool_usage(t, pool, after_young ? young.after : full.after);
}

static int64_t get_collection_count(Thread *t, Handle self)
{
    return (int64_t)collector_count(t, bean_of(t, self) == FULL_COLLECTOR);
}

static int64_t get_collection_time(Thread *t, Handle self)
{
    HeapUsage now = heap_usage(t->isolate->heap);
    return (int64_t)(bean_of(t, self) == FULL_COLLECTOR ? now.full_pause_ns : now.young_pause_ns) /
           NS_PER_MS;
}

static Handle all_usages(Thread *t, Generations used)
{
    Handle usages =
        build_array(t, exception_pending(t) ? NULL : native_class(t, USAGE_CLASS), POOL_COUNT);
    for (Bean pool = 0; pool < POOL_COUNT && !exception_pending(t); pool++)
        build_element(t, usages, pool, pool_usage(t, pool, used));
    return usages;
}

Object *collector_info(Thread *t, Handle builder, CollectionRecord record)
{
    Handle before = all_usages(t, record.before);
    Handle after = all_usages(t, record.after);
    Handle extras = build_array(t, exception_pending(t) ? NULL : known.object, 1);
    if (handle_get(extras))
        build_element(t, extras, 0, library_box(t, 'I', (Value){.i = 1}));
    int64_t origin = t->isolate->started_at;
    return call_new(
        t, INFO_CLASS,
        "(L" BUILDER_CLASS ";JJJ[L" USAGE_CLASS ";[L" USAGE_CLASS ";[L" JDK_OBJECT ";)V",
        handle_get(builder), (int64_t)record.number, (record.started_at - origin) / NS_PER_MS,
        (record.ended_at - origin) / NS_PER_MS, handle_get(before), handle_get(after),
        handle_get(extras));
}

/* A GcInfo has one attribute beyond the standard ones. */
static int32_t extra_count(void)
{
    return 1;
}

static void describe_extras(Thread *t, UNUSED Handle self, UNUSED Handle collector,
                            UNUSED int32_t count, Handle names, Handle kinds, Handle descriptions)
{
    *ARRAY_DATA(handle_get(kinds), uint16_t) = 'I';
    if (build_element(t, names, 0, string_new(t, "GcThreadCount")))
        build_element(t, descriptions, 0, string_new(t, "Number of GC threads"));
}

static Object *get_last_info(Thread *t, Handle builder, Handle collector)
{
    CollectionRecord record = last_collection(t, bean_of(t, collector) == FULL_COLLECTOR);
    return record.number ? collector_info(t, builder, record) : NULL;
}

static bool is_verbose(Thread *t)
{
    return t->isolate->library.verbose_gc;
}

static void set_verbose(Thread *t, UNUSED Handle self, bool verbose)
{
    t->isolate->library.verbose_gc = verbose;
}

static const Native memory_natives[] = {
    NATIVE("getMemoryPools0()L", all_pools),
    NATIVE("getMemoryManagers0()L", all_managers),
    NATIVE("getMemoryUsage0(Z)L", get_total_usage),
    NATIVE("setVerboseGC(Z)V", set_verbose),
};

static const Native verbosity_natives[] = {
    NATIVE("getVerboseGC()Z", is_verbose),
};

static const Native pool_natives[] = {
    NATIVE("getUsage0()L", get_usage),
    NATIVE("getPeakUsage0()L", get_peak_usage),
    NATIVE("getCollectionUsage0()L", get_collection_usage),
    NATIVE("resetPeakUsage0()V", reset_peak_usage),
    NATIVE("getMemoryManagers0()L", related_beans),
};

static const Native manager_natives[] = {
    NATIVE("getMemoryPools0()L", related_beans),
};

static const Native collector_natives[] = {
    NATIVE("getCollectionCount()J", get_collection_count),
    NATIVE("getCollectionTime()J", get_collection_time),
};

static const Native info_natives[] = {
    NATIVE("getNumGcExtAttributes(L)I", extra_count),
    NATIVE("fillGcAttributeInfo(LILLL)V", describe_extras),
    NATIVE("getLastGcInfo0(LILLLL)L", get_last_info),
};

const NativeClass memory_bean_natives[] = {
    NATIVE_CLASS("sun/management/MemoryImpl", memory_natives),
    NATIVE_CLASS("sun/management/VMManagementImpl", verbosity_natives),
    NATIVE_CLASS("sun/management/MemoryPoolImpl", pool_natives),
    NATIVE_CLASS("sun/management/MemoryManagerImpl", manager_natives),
    NATIVE_CLASS("sun/management/GarbageCollectorImpl", collector_natives),
    NATIVE_CLASS(BUILDER_CLASS, info_natives),
    {0},
};
