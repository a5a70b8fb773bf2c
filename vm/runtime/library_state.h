/* library_state.h: what the JDK's natives keep for each thread and isolate, outside the heap.
 *
 * vm/jdk owns all of it. The file named beside a member is where it is explained. */
#ifndef VM_RUNTIME_LIBRARY_STATE_H
#define VM_RUNTIME_LIBRARY_STATE_H

#include <pthread.h>
#include <stdatomic.h>

#include "runtime/types.h"

typedef struct ChangedFlag ChangedFlag;
typedef struct CpuTimes CpuTimes;
typedef struct JniThread JniThread;
typedef struct JniVm JniVm;
typedef struct Transforming Transforming;

/* What a thread's body is doing, if that is something which a restored thread can go on with. */
typedef enum {
    ROLE_NONE,
    ROLE_UNSEEN,          /* It is the VM's own, and no part of a snapshot. */
    ROLE_RUN,             /* It calls Thread.run. */
    ROLE_INITIALIZE_MAIN, /* These three are the main thread's, in this order. */
    ROLE_MAIN,
    ROLE_AWAIT_OTHERS,
    ROLE_AWAIT_OTHERS_FAILED, /* The same after main has thrown. */
    ROLE_NOTIFY,              /* jdk/management/notifications.c */
} ThreadRole;

typedef struct {
    _Atomic uint8_t role;
    JniThread *jni; /* NULL until it runs native code. */
    _Atomic bool is_in_native_code;
    uint32_t native_depth;           /* How many calls into native code are under way. */
    _Atomic uint32_t calls_directly; /* 1 while its downcalls may; see DirectCall in intrinsic.h. */
    _Atomic uint32_t permit;         /* For LockSupport. */
    _Atomic int awaited_socket;      /* jdk/io/legacy.c */
    uint32_t excused_frames; /* How many of the outermost frames the security manager overlooks. */
    const Transforming *transforming; /* jdk/instrument/transform.c */
} ThreadLibraryState;

typedef struct {
    JniVm *jni;                         /* NULL until a native library is loaded. */
    bool has_erased_libraries;          /* They have gone, and left no trace; jdk/jni/traces.h. */
    uint8_t signal_handlers[32];        /* jdk/io/signals.c */
    bool verbose_gc;                    /* What MemoryMXBean says, and sets. */
    bool times_contention;              /* ThreadMXBean sets this. */
    _Atomic bool has_virtual_threads;   /* Their class has been initialised. */
    _Atomic bool listens_for_tools;     /* jdk/instrument/attach_listener.c */
    _Atomic bool has_met_out_of_memory; /* The -XX: flags that react to it act only once. */

    pthread_mutex_t lock;       /* Guards the members below. */
    CpuTimes *cpu_times;        /* jdk/management/system.c */
    ChangedFlag *changed_flags; /* jdk/management/flags.c */
    Thread *reference_waiter;   /* jdk/core/references.c */

    /* Under the lock of the monitor table. */
    uint32_t lobby_lines; /* jdk/virtual/lobby.c */
    Thread *unblocker;    /* jdk/virtual/monitors.c */
} IsolateLibraryState;

#endif
