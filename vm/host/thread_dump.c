/* The host's view of a running isolate's threads, and of the deadlocks among them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "host/template.h"
#include "os/clock.h"
#include "runtime/class_state.h"
#include "runtime/describe.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/library.h"
#include "runtime/strings.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/threads.h"
#include "runtime/timing/phases.h"

/* Each thread's lists of frames, monitors and classes are cut at MAX_ITEMS, or at FEW_ITEMS once
 * the dump has reached LARGE_DUMP_BYTES. */
enum { MAX_ITEMS = 1024, FEW_ITEMS = 8, LARGE_DUMP_BYTES = 16 << 20 };

typedef struct Entry Entry;
struct Entry {
    const Thread *thread;
    Entry *awaited; /* The thread that holds what it waits for. */
    const Entry *walked_from;
    AtollThread report;
};

typedef struct {
    Thread *visitor;
    Space *space; /* Holds the reports. */
    Entry *entries;
    size_t count;
    bool has_failed;
} Dump;

static void *allocate(Dump *dump, size_t count, size_t size)
{
    void *memory = (void *)space_alloc(dump->space, count * size);
    dump->has_failed |= !memory;
    return memory;
}

static const char *keep(Dump *dump, const char *text)
{
    size_t length = strnlen(text, PHASES_TEXT_BYTES + sizeof "@12345678");
    char *copy = allocate(dump, length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

static size_t most_items(const Dump *dump)
{
    return space_used(dump->space) < LARGE_DUMP_BYTES ? MAX_ITEMS : FEW_ITEMS;
}

static const char *class_text(Dump *dump, const Class *cls)
{
    char text[PHASES_TEXT_BYTES];
    describe_class_into(cls, text, sizeof text);
    return keep(dump, text);
}

static const char *object_text(Dump *dump, Object *object)
{
    if (object_class(object) == known.class_state)
        return class_text(dump, class_table[((const ClassState *)object)->class_id]);
    char text[PHASES_TEXT_BYTES + sizeof "@12345678"];
    bool is_mirror = object_class(object) == known.mirror;
    describe_class_into(is_mirror ? mirror_class(object) : object_class(object), text,
                        PHASES_TEXT_BYTES);
    snprintf(strchr(text, '\0'), sizeof "@12345678", is_mirror ? ".class" : "@%x",
             (unsigned)object_identity_hash(dump->visitor, object));
    return keep(dump, text);
}

static void describe_frames(Dump *dump, Entry *entry)
{
    size_t depth = 0;
    for (FrameIterator it = frames_of(entry->thread); depth < most_items(dump) && frames_next(&it);)
        depth += !(it.method->traits & METHOD_HIDDEN);
    AtollFrame *frames = allocate(dump, depth, sizeof *frames);
    entry->report.frames = frames;
    for (FrameIterator it = frames_of(entry->thread);
         frames && entry->report.frame_count < depth && frames_next(&it);) {
        if (it.method->traits & METHOD_HIDDEN)
            continue;
        const ClassFile *file = it.method->holder->file;
        int bci = frames_bci(&it);
        frames[entry->report.frame_count++] =
            (AtollFrame){class_text(dump, it.method->holder), keep(dump, method_name(it.method)),
                         file->source_file ? keep(dump, file->source_file) : NULL,
                         method_line_number(it.method, bci), bci < 0};
    }
}

/* A thread in Object.wait still lists the monitor, which it has given up. */
static bool holds(const Thread *thread, const Object *object)
{
    return thread->wait.object != object && monitor_is_held(thread, object);
}

static void describe_monitors(Dump *dump, Entry *entry)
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

static Entry *entry_with_serial(const Dump *dump, uint32_t serial)
{
    for (size_t i = 0; i < dump->count; i++)
        if (dump->entries[i].thread->serial == serial)
            return &dump->entries[i];
    return NULL;
}

static void describe_initializers(Dump *dump, const ClassList *classes)
{
    for (uint32_t i = 0; i < classes->count; i++) {
        const Class *cls = class_table[classes->ids[i]];
        const ClassState *state = class_state_peek(dump->visitor, cls);
        Entry *entry = state->status == STATUS_INITIALIZING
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

static void describe_wait(Dump *dump, Entry *entry)
{
    static const char *const kinds[WAIT_SLEEP + 1] = {[WAIT_MONITOR] = "monitor",
                                                      [WAIT_NOTIFY] = "wait",
                                                      [WAIT_CLASS] = "class_init",
                                                      [WAIT_PARK] = "park"};
    const Thread *thread = entry->thread;
    WaitKind kind = thread->wait.kind;
    Object *object = kind == WAIT_PARK ? library_park_blocker(thread) : thread->wait.object;
    entry->report.wait_kind = kinds[kind];
    if (!object)
        return;
    entry->report.wait_object = object_text(dump, object);
    if (kind == WAIT_CLASS)
        entry->awaited = entry_with_serial(dump, ((const ClassState *)object)->initializer);
    const Object *owner = kind == WAIT_PARK ? library_lock_owner(thread, object) : NULL;
    for (Entry *other = dump->entries; other < dump->entries + dump->count; other++)
        if (kind == WAIT_MONITOR ? holds(other->thread, object) : other->thread->object == owner)
            entry->awaited = other;
    if (entry->awaited)
        entry->report.wait_owner_id = entry->awaited->report.id;
}

static void add_thread(Dump *dump, const Thread *thread)
{
    static const char *const states[] = {[THREAD_STATE_RUNNABLE] = "RUNNABLE",
                                         [THREAD_STATE_BLOCKED] = "BLOCKED",
                                         [THREAD_STATE_WAITING] = "WAITING",
                                         [THREAD_STATE_TIMED_WAITING] = "TIMED_WAITING"};
    char name[PHASES_TEXT_BYTES] = "";
    const Object *string = library_thread_name(thread);
    if (string)
        string_copy_utf8(thread, string, name, sizeof name);
    Entry *entry = &dump->entries[dump->count++];
    entry->thread = thread;
    entry->report = (AtollThread){
        .id = library_thread_id(thread),
        .name = keep(dump, name),
        .state = states[library_thread_state(thread)],
        .daemon = thread->listing.is_daemon,
        .wait_owner_id = ATOLL_NEVER,
    };
    describe_frames(dump, entry);
    describe_monitors(dump, entry);
}

/* Each thread waits for at most one other, so a walk that meets itself has found a cycle. */
static void number_deadlocks(const Dump *dump)
{
    int found = 0;
    for (Entry *start = dump->entries; start < dump->entries + dump->count; start++) {
        Entry *at = start;
        for (; at && !at->walked_from; at = at->awaited)
            at->walked_from = start;
        if (!at || at->walked_from != start || at->report.deadlock)
            continue;
        for (found++; !at->report.deadlock; at = at->awaited)
            at->report.deadlock = found;
    }
}

static void take(Dump *dump)
{
    const Isolate *isolate = dump->visitor->isolate;
    const Thread *first = isolate->threads.first; /* Threads that join meanwhile go before this. */
    const Thread *last = first;
    size_t count = 1;
    for (; last->listing.next; last = last->listing.next)
        count++;
    if (!(dump->entries = allocate(dump, count, sizeof *dump->entries)))
        return;
    for (; count--; last = last->listing.previous)
        if (last->object)
            add_thread(dump, last);
    for (size_t i = 0; i < dump->count; i++)
        describe_wait(dump, &dump->entries[i]);
    describe_initializers(dump, &isolate->template->classes);
    describe_initializers(dump, &isolate->classes.list);
    number_deadlocks(dump);
}

static void take_and_resume(Thread *t, intptr_t argument)
{
    Dump *dump = (Dump *)argument;
    dump->visitor = t;
    take(dump);
    safepoint_end(t);
}

bool atoll_isolate_threads(AtollIsolate *isolate, int64_t patience_ns, AtollThreadVisitor *visit,
                           void *context)
{
    Dump dump = {.space = space_new_private()};
    bool is_running = dump.space && threads_inspect(isolate, clock_after(patience_ns, 1),
                                                    take_and_resume, (intptr_t)&dump);
    for (size_t i = 0; is_running && i < dump.count && !dump.has_failed; i++)
        visit(context, &dump.entries[i].report);
    space_free(dump.space);
    return is_running && !dump.has_failed;
}
