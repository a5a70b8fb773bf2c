/* isolate.h: one running program, and all that it owns.
 *
 * The Isolate outlives its threads and heap, until the host releases it. Each group of members
 * belongs to the module named beside it. */
#ifndef VM_RUNTIME_ISOLATE_H
#define VM_RUNTIME_ISOLATE_H

#include <sys/queue.h>

#include "runtime/intern.h"
#include "runtime/options.h"
#include "runtime/resources/budget.h"
#include "runtime/resources/native_memory.h"
#include "runtime/resources/pids.h"
#include "runtime/threads/monitor.h"

typedef struct Confinement Confinement;
typedef struct Constraints Constraints;
typedef struct CpuTimes CpuTimes;
typedef struct Domain Domain;
typedef struct Heap Heap;
typedef struct JniVm JniVm;
typedef struct Ledger Ledger;
typedef struct Mappings Mappings;
typedef struct Records Records;
typedef struct Stdio Stdio;
typedef struct Template Template;

/* References that the VM holds for the whole isolate. A template passes its own on. */
typedef enum {
    ROOT_BOOT_LOADER, /* Its LoaderRecord; see classes/registry.h. */
    ROOT_BASE_MODULE,
    ROOT_BOOT_UNNAMED_MODULE,
    ROOT_SYSTEM_GROUP,
    ROOT_MAIN_GROUP,
    ROOT_MAIN_THREAD,
    ROOT_DORMANT_THREADS, /* An Object[]; see jdk/core/threads.c. */
    ROOT_PENDING_REFERENCES,
    ROOT_OUT_OF_MEMORY, /* Thrown when there is no room for a new one. */
    ROOT_MEMORY_BEANS,  /* An Object[]; see jdk/management/memory.c. */
    ROOT_COUNT,
} Root;

typedef struct {
    uint32_t *ids;
    uint32_t count;
    uint32_t capacity;
} ClassList;

/* How many custom loaders have been given keys; see classes/registry.c. */
typedef struct {
    uint8_t by_kind[512];
    uint32_t privately;
} LoaderCounts;

struct AtollIsolate {
    Options options;
    void *host_context;
    const Template *template; /* NULL while this isolate is itself building one. */
    bool is_template;
    int64_t started_at;
    Pid pid;

    Heap *heap;
    Ref roots[ROOT_COUNT];
    InternTable strings;
    MonitorTable monitors;
    BudgetAccount account;
    _Atomic uint64_t stack_bytes; /* See runtime/threads/stack_meter.c. */
    Ledger *ledger;
    NativeMemory native_memory;
    Mappings *mappings;  /* NULL until a file is mapped. */
    CpuShare *cpu_share; /* NULL if it does not take turns with others. */
    Stdio *stdio;
    const Confinement *confinement; /* NULL unless its spec lists the files it may use. */
    Records *records;
    uint8_t signal_handlers[32];   /* See jdk/io/signals.c. */
    _Atomic uint32_t settings_met; /* See runtime/resources/notices.c. */
    _Atomic int child_group;       /* See jdk/io/children.c. */
    JniVm *jni;                    /* NULL until a native library is loaded. */
    CpuTimes *cpu_times;           /* See jdk/management/system.c. */

    /* jit/. */
    Domain *_Atomic domain;    /* NULL until it has run for a while. */
    bool has_sought_domain;    /* Under the lock of jit/domains.c. */
    uint32_t compile_requests; /* Under the queue's lock. */

    /* loader/. Nothing that may collect is done under this lock. */
    pthread_mutex_t class_lock;
    ClassList classes; /* Those with a state that the template lacks. */
    Constraints *constraints;
    LoaderCounts loader_counts;
    _Atomic uint64_t metaspace_bytes;
    _Atomic uint64_t classes_loaded;
    _Atomic uint64_t classes_unloaded;

    /* runtime/threads/threads.h, runtime/threads/safepoint.h and host/lifecycle.c, all under this
     * lock. */
    pthread_mutex_t lock;
    Thread *_Atomic threads; /* Whoever has paused the isolate may read the list too. */
    uint32_t next_serial;
    uint32_t thread_count; /* Without visitors. */
    uint32_t user_thread_count;
    uint32_t peak_thread_count;
    uint64_t threads_started;
    uint32_t users;      /* OS threads not yet joined, and visitors. */
    uint32_t workers;    /* Threads that the VM has started, and whose body has not returned. */
    uint32_t unlaunched; /* Threads in the list that have no OS thread yet. */
    Thread *exit_waiter; /* Waits to be the last user thread. */
    Thread *reference_waiter;
    const Thread *pauser;
    _Atomic uint32_t pause_epoch; /* Futexes: the end of a pause, and a thread becoming safe. */
    _Atomic uint32_t safe_epoch;
    int64_t ended_cpu_ns;
    uint64_t ended_allocated_bytes;
    bool is_booted; /* The class library is ready for other threads. */
    bool is_dying;
    bool is_dismantled;
    bool has_own_descriptors;
    bool stop_requested;
    int64_t kill_at;
    int64_t alerted_at; /* When its threads were told to die or, before that, to start one. */
    AtollStatus status; /* The host's view; what the heap knew is copied in at the end. */
    AtollState outcome;
    /* Memory or a thread has been lacking, since the request to stop if there was one. That may
     * have kept the program from saying why it ended. */
    _Atomic bool has_run_short;
    _Atomic uint32_t has_ended; /* A futex. */
    _Atomic uint32_t owners;    /* The host, the relief thread, and threads that are stuck. */

    /* runtime/threads/reaper.h, under its lock. */
    LIST_ENTRY(AtollIsolate) scheduled;
    TAILQ_ENTRY(AtollIsolate) notified;
    int64_t due_at;
    bool is_scheduled;
    bool is_notified;
    bool is_concluded;
};

static inline Object *isolate_root(const Thread *t, Root root)
{
    return ref_decode(t, t->isolate->roots[root]);
}

static inline void isolate_set_root(const Thread *t, Root root, const Object *object)
{
    t->isolate->roots[root] = ref_encode(t, object);
}

/* Ends the isolate with an exit code, and leaves death pending. The first outcome stands. */
void isolate_halt(Thread *t, int exit_code);

/* Kills the isolate as failed, for a reason. Any thread may call this. */
void isolate_fail(Isolate *isolate, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Say that the class library has booted, and that the program's main method is about to run. */
void isolate_mark_booted(Isolate *isolate);
void isolate_mark_running(Isolate *isolate);

/* Tells the host that there is something to drain. Any thread may call this; it never blocks. */
void isolate_notify(Isolate *isolate);

#endif
