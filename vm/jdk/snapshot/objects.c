/* The objects of the class library that hold something which is true of one run only. */
#include "runtime/library_snapshots.h"

#include "classfile/names.h"
#include "jdk/lang/backtrace.h"
#include "jdk/native.h"
#include "jdk/shape.h"
#include "jdk/snapshot/fields.h"
#include "jdk/snapshot/generators.h"
#include "runtime/known.h"
#include "runtime/library_objects.h"
#include "runtime/threads/threads.h"

#include <string.h>

static void transcribe_mirror(Scribe *scribe, Object *mirror)
{
    scribe->class_id(scribe, &FIELD(mirror, uint32_t, known.mirror_id));
}

/* A member is known by its holder's id, in the upper half of a long. */
static void transcribe_target(Scribe *scribe, const Object *object, uint32_t offset)
{
    const uint32_t *holder = &FIELD(object, const uint32_t, offset + sizeof(uint32_t));
    if (*holder)
        scribe->class_id(scribe, holder);
}

static void transcribe_member_name(Scribe *scribe, Object *member)
{
    transcribe_target(scribe, member, known.member_name_target);
}

static void transcribe_resolved_method(Scribe *scribe, Object *method)
{
    if (jdk.resolved_method_target)
        transcribe_target(scribe, method, jdk.resolved_method_target);
}

static void transcribe_throwable(Scribe *scribe, Object *throwable)
{
    const Object *sites = backtrace_sites(scribe->view, throwable);
    for (int32_t i = 0; sites && i < array_length(sites); i++)
        scribe->class_id(scribe, (const uint32_t *)&ARRAY_DATA(sites, const TraceSite)[i]);
}

static void transcribe_thread(Scribe *scribe, Object *thread)
{
    if (*library_thread_peer(thread) != THREAD_DORMANT)
        threads_bind(thread, NULL);
    generators_transcribe_thread(scribe, thread);
}

static void transcribe_chunk(UNUSED Scribe *scribe, Object *chunk)
{
    FIELD(chunk, int64_t, jdk.chunk_left_at) = 0;
    FIELD(chunk, uint32_t, jdk.chunk_left_from) = 0;
}

/* A task at a fixed rate would otherwise run once for each period since the capture. All tasks are
 * treated alike, which keeps their queues in order. */
static void transcribe_scheduled_task(Scribe *scribe, Object *task)
{
    fields_renew(scribe, task, "time", sizeof(int64_t), RENEW_NANOS);
}

static void transcribe_delayed_task(Scribe *scribe, Object *task)
{
    fields_renew(scribe, task, "when", sizeof(int64_t), RENEW_LOW_NANOS);
}

static void transcribe_timer_task(Scribe *scribe, Object *task)
{
    if (*(int64_t *)fields_find(scribe, task, "nextExecutionTime"))
        fields_renew(scribe, task, "nextExecutionTime", sizeof(int64_t), RENEW_MILLIS);
}

static void transcribe_runtime_bean(Scribe *scribe, Object *bean)
{
    fields_renew(scribe, bean, "vmStartupTime", sizeof(int64_t), RENEW_MILLIS);
}

/* In a copy the key would have another hash, and so could not be found. */
static void check_key(Scribe *scribe, const Object *key)
{
    if (key && native_class_is(object_class(key), "java/lang/Long") &&
        scribe->is_address(scribe, JDK_FIELD(key, const uint64_t, "value")))
        scribe->obstacle = "it keeps an address of native memory as the key of a hash table";
}

static void transcribe_map_node(Scribe *scribe, Object *node)
{
    check_key(scribe, JDK_GET_REF(scribe->view, node, "key"));
}

static void transcribe_concurrent_node(Scribe *scribe, Object *node)
{
    check_key(scribe, JDK_GET_REF(scribe->view, node, "key"));
}

static const struct {
    const char *name;
    Transcription *transcribe;
} rows[] = {
    {JDK_CLASS, transcribe_mirror},
    {"java/lang/invoke/MemberName", transcribe_member_name},
    {JDK_RESOLVED_METHOD, transcribe_resolved_method},
    {JDK_THROWABLE, transcribe_throwable},
    {JDK_THREAD, transcribe_thread},
    {STACK_CHUNK, transcribe_chunk},
    {"java/util/concurrent/ScheduledThreadPoolExecutor$ScheduledFutureTask",
     transcribe_scheduled_task},
    {"java/util/concurrent/DelayScheduler$ScheduledForkJoinTask", transcribe_delayed_task},
    {"java/util/TimerTask", transcribe_timer_task},
    {"sun/management/RuntimeImpl", transcribe_runtime_bean},
    {"java/util/HashMap$Node", transcribe_map_node},
    {"java/util/concurrent/ConcurrentHashMap$Node", transcribe_concurrent_node},
};

Transcription *library_instance_transcription(const Class *cls)
{
    for (; cls; cls = cls->super) {
        if (!(cls->traits & CLASS_IN_IMAGE))
            continue;
        for (size_t i = 0; i < COUNT_OF(rows); i++)
            if (strcmp(cls->name, rows[i].name) == 0)
                return rows[i].transcribe;
        Transcription *of_generator = generators_of_instance(cls);
        if (of_generator)
            return of_generator;
    }
    return NULL;
}

Transcription *library_state_transcription(const Class *cls)
{
    return cls->traits & CLASS_IN_IMAGE ? generators_of_state(cls) : NULL;
}
