#include "host/thread_dump.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "gc/survey.h"
#include "host/template.h"
#include "os/clock.h"
#include "os/lock.h"
#include "runtime/class_state.h"
#include "runtime/describe.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/library.h"
#include "runtime/strings.h"
#include "runtime/threads/cast.h"
#include "runtime/threads/mount.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/threads.h"
#include "runtime/threads/visitors.h"
#include "runtime/timing/phases.h"

/* Each thread's lists of frames, monitors and classes are cut at MAX_ITEMS, or at FEW_ITEMS once
 * the dump has reached LARGE_DUMP_BYTES. */
enum { MAX_ITEMS = 1024, FEW_ITEMS = 8, LARGE_DUMP_BYTES = 16 << 20 };

/* Besides those on a carrier, and those that may be in a deadlock. */
enum { MAX_VIRTUAL_THREADS = 1000 };

static void *allocate(ThreadDump *dump, size_t count, size_t size)
{
    void *memory = (void *)space_alloc(dump->space, count * size);
    dump->has_failed |= !memory;
    return memory;
}

static const char *keep(ThreadDump *dump, const char *text)
{
    size_t length = strnlen(text, PHASES_TEXT_BYTES + sizeof "@12345678");
    char *copy = allocate(dump, length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

static size_t most_items(const ThreadDump *dump)
{
    return space_used(dump->space) < LARGE_DUMP_BYTES ? MAX_ITEMS : FEW_ITEMS;
}

static const char *class_text(ThreadDump *dump, const Class *cls)
{
    char text[PHASES_TEXT_BYTES];
    describe_class_into(cls, text, sizeof text);
    return keep(dump, text);
}

static const char *object_text(ThreadDump *dump, Object *object)
{
    if (object_class(object) == known.class_state)
        return class_text(dump, class_table[((const ClassState *)object)->class_id]);
    char text[PHASES_TEXT_BYTES + sizeof "@12345678"];
    bool is_mirror = object_class(object) == known.mirror;
    describe_class_into(is_mirror ? mirror_class(object) : object_class(object), text,
                        PHASES_TEXT_BYTES);
    snprintf(strchr(text, '\0'), sizeof "@12345678", is_mirror ? ".class" : "@%x",
             (unsigned)object_identity_hash(dump->taker, object));
    return keep(dump, text);
}

static DumpedLock *new_lock(ThreadDump *dump, Object *object)
{
    char text[2 * PHASES_TEXT_BYTES];
    describe_class_into(object_class(object), text, PHASES_TEXT_BYTES);
    if (object_class(object) == known.mirror)
        describe_class_into(mirror_class(object), stpcpy(strchr(text, '\0'), " for "),
                            PHASES_TEXT_BYTES);
    DumpedLock *lock = allocate(dump, 1, sizeof *lock);
    if (lock)
        *lock = (DumpedLock){.type = keep(dump, text),
                             .hash = (uint32_t)object_identity_hash(dump->taker, object)};
    return lock;
}

static void describe_frames(ThreadDump *dump, DumpedThread *entry)
{
    size_t depth = 0;
    for (FrameIterator it = frames_of(entry->thread); depth < most_items(dump) && frames_next(&it);)
        depth += !(it.method->traits & METHOD_HIDDEN);
    AtollFrame *frames = allocate(dump, depth, sizeof *frames);
    entry->report.frames = frames;
    entry->modules = allocate(dump, depth, sizeof *entry->modules);
    for (FrameIterator it = frames_of(entry->thread);
         !dump->has_failed && entry->report.frame_count < depth && frames_next(&it);) {
        if (it.method->traits & METHOD_HIDDEN)
            continue;
        const ClassFile *file = it.method->holder->file;
        int bci = frames_bci(&it);
        char module[PHASES_TEXT_BYTES];
        describe_module_into(dump->taker, it.method->holder, module, sizeof module);
        entry->modules[entry->report.frame_count] = keep(dump, module);
        frames[entry->report.frame_count++] =
            (AtollFrame){class_text(dump, it.method->holder), keep(dump, method_name(it.method)),
                         file->source_file ? keep(dump, file->source_file) : NULL,
                         method_line_number(it.method, bci), bci < 0};
    }
}

static void describe_monitors(ThreadDump *dump, DumpedThread *entry)
{
    const Thread *thread = entry->thread;
    size_t most = MIN(thread->stack.lock_count, most_items(dump));
    const char **texts = allocate(dump, most, sizeof *texts);
    entry->report.monitors.items = texts;
    for (uint32_t i = 0;
         texts && i < thread->stack.lock_count && entry->report.monitors.count < most; i++) {
        Object *object = ref_decode(thread, thread->stack.locks[i].object);
        if (thread->stack.locks[i].is_first && thread->wait.object != object)
            texts[entry->report.monitors.count++] = object_text(dump, object);
    }
}

/* Those that no frame has taken, as JNI code can, come after the last. */
static void place_monitors(ThreadDump *dump, DumpedThread *entry)
{
    const Thread *thread = entry->thread;
    const DumpedLock **link = &entry->monitors;
    FrameIterator it = frames_of(thread);
    bool has_frame = frames_next(&it);
    size_t depth = 0;
    for (uint32_t i = thread->stack.lock_count;
         i-- > 0 && thread->stack.lock_count - i <= most_items(dump);) {
        for (; has_frame && ((it.method->flags & ACC_NATIVE) || frames_lock_count(&it) > i);
             has_frame = frames_next(&it))
            depth += !(it.method->traits & METHOD_HIDDEN);
        Object *object = ref_decode(thread, thread->stack.locks[i].object);
        bool is_wanted = thread->wait.kind == WAIT_MONITOR && thread->wait.object == object;
        DumpedLock *lock = is_wanted ? NULL : new_lock(dump, object);
        if (lock) {
            lock->depth = depth;
            *link = lock;
            link = &lock->next;
        }
    }
}

static void note_synchronizer(void *context, const Object *object)
{
    ThreadDump *dump = context;
    const Object *owner = library_lock_owner(dump->taker, object);
    for (size_t i = 0; owner && i < dump->count && most_items(dump) == MAX_ITEMS; i++) {
        DumpedThread *entry = &dump->threads[i];
        DumpedLock *lock =
            mount_running_thread(entry->thread) == owner ? new_lock(dump, (Object *)object) : NULL;
        if (lock) {
            lock->next = entry->synchronizers;
            entry->synchronizers = lock;
        }
    }
}

static DumpedThread *entry_with_serial(const ThreadDump *dump, uint32_t serial)
{
    for (size_t i = dump->count; i-- > 0;) /* A virtual thread comes after its carrier. */
        if (dump->threads[i].thread->serial == serial)
            return &dump->threads[i];
    return NULL;
}

static void describe_initializers(ThreadDump *dump, const ClassList *classes)
{
    for (uint32_t i = 0; i < classes->count; i++) {
        const Class *cls = class_table[classes->ids[i]];
        const ClassState *state = class_state_peek(dump->taker, cls);
        DumpedThread *entry = state->status == STATUS_INITIALIZING
                                  ? entry_with_serial(dump, state->initializer)
                                  : NULL;
        AtollStrings *list = entry ? &entry->report.initializing : NULL;
        const char **texts = list && list->count < most_items(dump)
                                 ? allocate(dump, list->count + 1, sizeof *texts)
                                 : NULL;
        if (!texts)
            continue;
        for (size_t k = 0; k < list->count; k++)
            texts[k] = list->items[k];
        texts[list->count++] = class_text(dump, cls);
        list->items = texts;
    }
}

static void describe_wait(ThreadDump *dump, DumpedThread *entry)
{
    static const char *const kinds[WAIT_SLEEP + 1] = {[WAIT_MONITOR] = "monitor",
                                                      [WAIT_NOTIFY] = "wait",
                                                      [WAIT_CLASS] = "class_init",
                                                      [WAIT_PARK] = "park"};
    const Thread *thread = entry->thread;
    WaitKind kind = thread->wait.kind;
    Object *object = kind == WAIT_PARK ? library_park_blocker(thread) : thread->wait.object;
    entry->wait = kind;
    entry->report.wait_kind = kinds[kind];
    if (!object || !kinds[kind])
        return;
    entry->report.wait_object = object_text(dump, object);
    if (kind != WAIT_CLASS)
        entry->wanted = new_lock(dump, object);
    if (thread->wait.holder)
        entry->awaited = entry_with_serial(dump, thread->wait.holder->serial);
    if (entry->awaited)
        entry->report.wait_owner_id = entry->awaited->report.id;
}

/* own is the thread itself, or else the carrier of which it is a bare copy. */
static DumpedThread *add_thread(ThreadDump *dump, const Thread *thread, const Thread *own)
{
    static const char *const states[] = {[THREAD_STATE_RUNNABLE] = "RUNNABLE",
                                         [THREAD_STATE_BLOCKED] = "BLOCKED",
                                         [THREAD_STATE_WAITING] = "WAITING",
                                         [THREAD_STATE_TIMED_WAITING] = "TIMED_WAITING"};
    char name[PHASES_TEXT_BYTES];
    describe_thread_into(thread, name, sizeof name);
    DumpedThread *entry = &dump->threads[dump->count++];
    entry->thread = thread;
    entry->priority = library_thread_priority(thread);
    entry->serial = thread->serial;
    lock_acquire(&thread->isolate->threads.lock);
    entry->os_id = own->carrier.os_id;
    entry->cpu_ns = threads_cpu_ns(own);
    lock_release(&thread->isolate->threads.lock);
    entry->report = (AtollThread){
        .id = library_thread_id(thread),
        .name = keep(dump, name),
        .state = states[thread == own ? cast_state(thread) : THREAD_STATE_WAITING],
        .daemon = thread->listing.is_daemon,
        .is_virtual = mount_of_virtual(thread) != NULL,
        .carrier_id = ATOLL_NEVER,
        .wait_owner_id = ATOLL_NEVER,
        .deadlock = (int)thread->wait.deadlock,
    };
    describe_frames(dump, entry);
    describe_monitors(dump, entry);
    place_monitors(dump, entry);
    return entry;
}

static void add_with_carrier(ThreadDump *dump, const Thread *thread)
{
    bool is_carrier = mount_running_thread(thread) != thread->object;
    Thread *bare = is_carrier ? allocate(dump, 1, sizeof *bare) : NULL;
    if (bare)
        *bare = cast_bare_carrier(thread);
    int64_t carrier_id = bare ? add_thread(dump, bare, thread)->report.id : ATOLL_NEVER;
    add_thread(dump, thread, thread)->report.carrier_id = carrier_id;
}

typedef struct {
    Cast *cast;
    uint32_t room;
    uint64_t left_out;
} VirtualSearch;

static void add_if_virtual(void *context, const Object *object)
{
    VirtualSearch *search = context;
    if (!library_is_live_virtual(object) || threads_find(search->cast->taker->isolate, object))
        return;
    if (search->room && cast_add(search->cast, (Object *)object))
        search->room--;
    else
        search->left_out++;
}

/* Platform threads come first, the oldest of them first. */
static void add_threads(ThreadDump *dump, const Cast *cast)
{
    size_t count = 0;
    EACH_IN_CAST (thread, cast)
        count++;
    const Thread **order = allocate(dump, count, sizeof *order);
    dump->threads = allocate(dump, 2 * count - cast->stand_in_count, sizeof *dump->threads);
    if (dump->has_failed)
        return;
    size_t left = count;
    EACH_IN_CAST (thread, cast)
        order[--left] = thread;
    for (size_t i = 0; i < count; i++)
        if (order[i]->object)
            add_with_carrier(dump, order[i]);
}

static void take(Thread *t, void *context)
{
    ThreadDump *dump = context;
    const Isolate *isolate = t->isolate;
    Cast cast = cast_open(t);
    VirtualSearch search = {&cast, MAX_VIRTUAL_THREADS, 0};
    if (t->isolate->library.has_virtual_threads) {
        deadlock_find(&cast); /* So that its members have their places. */
        survey_objects(t, add_if_virtual, &search);
    }
    deadlock_find(&cast);
    add_threads(dump, &cast);
    if (dump->count)
        dump->threads[dump->count - 1].report.left_out = search.left_out;
    for (size_t i = 0; i < dump->count; i++)
        describe_wait(dump, &dump->threads[i]);
    describe_initializers(dump, &isolate->template->classes);
    describe_initializers(dump, &isolate->classes.list);
    if (dump->lists_synchronizers)
        survey_objects(t, note_synchronizer, dump);
    cast_close(&cast);
}

/* Only a survey wakes a hibernated isolate. */
void thread_dump_take_and_resume(Thread *t, ThreadDump *dump)
{
    dump->taker = t;
    dump->space = space_new_private();
    dump->has_failed = !dump->space;
    if (dump->space && (dump->lists_synchronizers || t->isolate->library.has_virtual_threads)) {
        survey_and_resume(t, false, take, dump);
        return;
    }
    if (dump->space)
        take(t, dump);
    safepoint_end(t);
}

static void take_for_host(Thread *t, intptr_t dump)
{
    thread_dump_take_and_resume(t, (ThreadDump *)dump);
}

bool thread_dump_visit(Isolate *isolate, int64_t patience_ns, ThreadDump *dump)
{
    return threads_inspect(isolate, clock_after(patience_ns, 1), take_for_host, (intptr_t)dump) &&
           !dump->has_failed;
}

bool atoll_isolate_threads(AtollIsolate *isolate, int64_t patience_ns, AtollThreadVisitor *visit,
                           void *context)
{
    ThreadDump dump = {0};
    bool is_taken = thread_dump_visit(isolate, patience_ns, &dump);
    for (size_t i = 0; is_taken && i < dump.count; i++)
        visit(context, &dump.threads[i].report);
    space_free(dump.space);
    return is_taken;
}
