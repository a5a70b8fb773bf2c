/* isolate.h: one running program, and all that it owns.
 *
 * The Isolate outlives its threads and heap, until the host releases it. Each part is declared by
 * the module that owns it, whose header says which lock guards it. */
#ifndef VM_RUNTIME_ISOLATE_H
#define VM_RUNTIME_ISOLATE_H

#include "os/clock.h"
#include "runtime/intern.h"
#include "runtime/life.h"
#include "runtime/options.h"
#include "runtime/resources/resources.h"
#include "runtime/rest.h"
#include "runtime/snapshot_state.h"
#include "runtime/threads/deadlock.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/reaper.h"
#include "runtime/threads/safepoint.h"
#include "runtime/timing/sampling.h"

typedef struct Heap Heap;
typedef struct Records Records;
typedef struct Template Template;

/* References that the VM holds for the whole isolate. They start as copies of the template's. */
typedef enum {
    ROOT_BOOT_LOADER, /* Its LoaderRecord; see classes/registry.h. */
    ROOT_BASE_MODULE,
    ROOT_BOOT_UNNAMED_MODULE,
    ROOT_SYSTEM_GROUP,
    ROOT_MAIN_GROUP,
    ROOT_MAIN_THREAD,
    ROOT_DORMANT_THREADS, /* An Object[]; see jdk/core/threads.c. */
    ROOT_PENDING_REFERENCES,
    ROOT_OUT_OF_MEMORY, /* Thrown when there is no room for a new error. */
    ROOT_MEMORY_BEANS,  /* An Object[]; see jdk/management/memory.c. */
    ROOT_BOOT_PATH,     /* Null unless classes are added to it; see jdk/core/boot_path.c. */
    ROOT_AGENTS,        /* See jdk/instrument/agents.h. */
    ROOT_LOBBY,         /* See jdk/virtual/lobby.h. */
    ROOT_UNBLOCKED,     /* See jdk/virtual/monitors.c. */
    ROOT_COUNT,
} Root;

struct AtollIsolate {
    const Options *options;
    int64_t started_at;
    const Template *template; /* NULL while this isolate is itself building one. */
    Heap *heap;
    Ref roots[ROOT_COUNT];

    Life life;
    ThreadList threads;
    Pause pause;
    MonitorTable monitors;
    Deadlocks deadlocks;
    Reaping reaping;
    Resources resources;
    Rest rest;
    ClassSet classes;
    InternTable strings;
    Records *records; /* NULL if it keeps none. */
    IsolateSampling sampling;
    IsolateTiering tiering;
    IsolateLibraryState library;
    IsolateSnapshot snapshot;
    int caller_line; /* runtime/resources/caller.c */
};

static inline bool isolate_is_template(const Isolate *isolate)
{
    return isolate->options->kind == ISOLATE_TEMPLATE;
}

static inline bool isolate_is_foreground(const Isolate *isolate)
{
    return isolate->options->kind == ISOLATE_FOREGROUND;
}

static inline bool isolate_is_hosted(const Isolate *isolate)
{
    return isolate->options->kind == ISOLATE_HOSTED;
}

/* Whether the process's id, signals and descriptors are the isolate's. */
static inline bool isolate_owns_process(const Isolate *isolate)
{
    return options_allow_foreign_code(isolate->options) && !options_have_caller(isolate->options);
}

/* Whether the caller starts its children. Those of a confined isolate must inherit its rules. */
static inline bool isolate_has_callers_children(const Isolate *isolate)
{
    return options_have_caller(isolate->options) && !isolate->options->spec.files.is_confined;
}

/* Whether it has loaded a native library, whose code the VM cannot interrupt. */
static inline bool isolate_has_native_code(const Isolate *isolate)
{
    return isolate->library.jni != NULL;
}

/* System.nanoTime. */
static inline int64_t isolate_nano_time(const Isolate *isolate)
{
    return clock_now() + isolate->snapshot.clock_offset;
}

static inline Object *isolate_root(const Thread *t, Root root)
{
    return ref_decode(t, t->isolate->roots[root]);
}

static inline void isolate_set_root(const Thread *t, Root root, const Object *object)
{
    t->isolate->roots[root] = ref_encode(t, object);
}

#endif
