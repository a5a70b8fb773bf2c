/* thread_dump.h: an isolate's threads at one moment, and the deadlocks among them.
 *
 * A dump is a copy, which needs neither the pause nor the isolate. */
#ifndef VM_HOST_THREAD_DUMP_H
#define VM_HOST_THREAD_DUMP_H

#include <sys/types.h>

#include "atoll.h"
#include "os/space.h"
#include "runtime/threads/wait.h"

/* An object that is locked or waited for. */
typedef struct DumpedLock DumpedLock;
struct DumpedLock {
    const DumpedLock *next;
    const char *type; /* "java.lang.Object", or "java.lang.Class for a.B". */
    uint32_t hash;
    size_t depth; /* Of the frame that has locked it. */
};

typedef struct DumpedThread DumpedThread;
struct DumpedThread {
    AtollThread report;
    const char **modules; /* For each frame, as in describe_module_into. */
    int priority;
    uint32_t serial;
    pid_t os_id;
    int64_t cpu_ns;
    WaitKind wait;
    const DumpedLock *wanted;        /* NULL if there is none, or it is a class's initialisation. */
    DumpedThread *awaited;           /* The thread that holds what it waits for. */
    const DumpedLock *monitors;      /* Innermost first, once for each time that it is entered. */
    const DumpedLock *synchronizers; /* The java.util.concurrent locks that it holds. */

    const Thread *thread; /* Private to thread_dump.c. */
};

typedef struct {
    bool lists_synchronizers; /* Set by the caller. It takes a walk over the whole heap. */
    DumpedThread *threads;
    size_t count;
    bool has_failed; /* Memory ran out. */
    Space *space;    /* Holds it all. The caller frees it, whatever happens. */
    Thread *taker;
} ThreadDump;

/* For a thread that has called safepoint_begin; ends the pause. */
void thread_dump_take_and_resume(Thread *t, ThreadDump *dump);

/* For a host thread. False if the dump has failed, or as for threads_inspect. */
bool thread_dump_visit(Isolate *isolate, int64_t patience_ns, ThreadDump *dump);

#endif
