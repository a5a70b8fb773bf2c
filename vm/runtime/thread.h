/* thread.h: one thread of one isolate.
 *
 * A thread is either running, when it may touch the heap and no collection can happen until it
 * polls, or safe, when it must not touch the heap at all (see blocking.h). Unless noted, members
 * belong to the thread itself, and to whoever has paused the isolate. */
#ifndef VM_RUNTIME_THREAD_H
#define VM_RUNTIME_THREAD_H

#include <pthread.h>
#include <stdatomic.h>

#include "runtime/threads/stall.h"
#include "runtime/timing/timeline.h"

/* Why a thread should leave its fast path at the next poll. */
enum {
    ATTENTION_PAUSE = 1 << 0,
    ATTENTION_DIE = 1 << 1,
    ATTENTION_LAUNCH = 1 << 2, /* The isolate has threads that wait to be started. */
    ATTENTION_THROW = 1 << 3,  /* Thread.stop */
    ATTENTION_SUSPEND = 1 << 4,
    ATTENTION_TURN = 1 << 5,  /* See runtime/threads/scheduler.h. */
    ATTENTION_FAULT = 1 << 6, /* See runtime/resources/mappings.h. */
};

typedef enum {
    WAIT_NONE,
    WAIT_MONITOR, /* To enter the monitor of wait_object. */
    WAIT_NOTIFY,  /* In Object.wait on wait_object. */
    WAIT_CLASS,   /* For the initialisation of the ClassState in wait_object. */
    WAIT_PARK,
    WAIT_SLEEP,
} WaitKind;

/* One entry of a monitor. Only the first for an object has locked its header. */
typedef struct {
    Ref object;
    uint32_t is_first;
} HeldLock;

typedef struct CpuShare CpuShare;
typedef struct Turn Turn;
typedef struct JniThread JniThread;
typedef struct Scratch Scratch;
typedef struct Asking Asking;
typedef struct Defining Defining;
typedef void ThreadBody(Thread *t, intptr_t argument);

struct Thread {
    char *heap_base;
    uint8_t *cards;
    char *alloc_top; /* A zeroed part of the nursery. */
    char *alloc_end;
    _Atomic uint32_t attention; /* Set by any thread. */
    _Atomic uint32_t is_safe;   /* Read by any thread. */
    Isolate *isolate;
    Object *exception; /* See exception.h. */

    ClassData *_Atomic *class_data; /* By class id, or NULL; see interp/compiled.h. */
    int32_t ticks_left;
    bool has_ticked;
    uint8_t stress_left;  /* Stress guards to pass before one fails. */
    uint64_t call_target; /* What compiled code calls through a method handle; a method_id. */

    Frame *frame; /* The innermost. Frames grow down from frames_end, towards their slots. */
    Frame *frames_end;
    Slot *slots;
    /* These two move as the thread pays for its stacks; see runtime/threads/stack_meter.h. */
    const char *c_stack_limit;
    size_t slots_gap; /* How far apart slots and frames must stay. */

    Object **handles;
    Object **handle_top;
    Object **handles_end;
    Scratch *scratch;
    size_t working_bytes; /* See working_memory.h. */

    HeldLock *locks;
    uint32_t lock_count;
    uint32_t lock_capacity;

    Object *object;      /* Its java.lang.Thread; NULL while the VM works without one. */
    Object *stop_reason; /* Under the isolate's lock. */
    uint32_t serial;     /* Unique in the isolate, and never 0. */
    uint32_t hash_seed;
    bool is_daemon;
    bool is_visitor;  /* A host thread that inspects the isolate; it never runs Java code. */
    bool in_error;    /* It is making an OutOfMemoryError, and may exceed the heap limit. */
    bool is_launched; /* These two are under the isolate's lock. */
    bool has_os_thread;
    Timeline timeline;
    const Asking *asking;     /* See classes/loader.c. */
    const Defining *defining; /* See classes/define.c. */
    uint32_t excused_frames;  /* How many of the outermost the security manager overlooks. */

    _Atomic uint32_t wakeups;  /* A futex; see blocking.h. */
    _Atomic uint32_t permit;   /* For LockSupport. */
    _Atomic uint32_t is_woken; /* It has been taken off its monitor queue. */
    bool was_notified;
    _Atomic WaitKind wait_kind;
    Object *wait_object;
    Thread *next_waiter; /* Under the isolate's monitor lock. */
    Thread *previous_waiter;
    Stall blocked; /* On a monitor. Whoever notifies the thread begins this. */
    Stall waited;
    uint64_t allocated_bytes;   /* With the unused parts of its buffers. */
    _Atomic int awaited_socket; /* See jdk/io/legacy.c. */
    JniThread *jni;             /* NULL until it runs native code. */
    _Atomic bool is_in_native_code;
    Turn *turn; /* NULL if the scheduler leaves it alone. */

    ThreadBody *body;
    intptr_t argument;
    size_t stack_bytes;
    const char *c_stack_floor; /* As low as c_stack_limit can go. */
    size_t stack_cost;
    bool is_metered;
    char *stack_mapping;
    size_t stack_mapping_size;
    pthread_t os_thread;
    pid_t os_id;
    Thread *next; /* In the isolate's list, under its lock; after its end, in the reaper's. */
    Thread *_Atomic previous;
};

#endif
