/* sampling.h: the stacks and locks of some threads, all at one moment. */
#ifndef VM_JDK_MANAGEMENT_SAMPLING_H
#define VM_JDK_MANAGEMENT_SAMPLING_H

#include "jdk/lang/backtrace.h"
#include "runtime/threads/stall.h"
#include "runtime/threads/wait.h"

typedef struct {
    bool is_alive;
    bool is_in_native;
    bool is_suspended;
    int32_t status;
    WaitKind wait;
    Stall blocked;
    Stall waited;
    int32_t first_site;
    int32_t site_count;
    /* An index into Sampling.objects. From there follow the object that the thread waits for, that
     * object's owner, a virtual thread's carrier, and the thread's locks. */
    int32_t awaited;
    int32_t lock_count;
} ThreadSample;

enum { SAMPLE_AWAITED, SAMPLE_OWNER, SAMPLE_CARRIER, SAMPLE_LOCKS };

/* Lasts until the current handle scope closes. */
typedef struct {
    bool hides_frames; /* As a throwable does. The caller sets it. */
    ThreadSample *samples;
    TraceSite *sites;
    Handle objects;       /* An Object[], which also keeps the classes of the sites loaded. */
    int32_t *lock_depths; /* Parallel to objects: the depth of the frame that took a lock, or -1. */
} Sampling;

/* Takes one sample for each element of a Thread[], null or not. This and the next may collect,
 * and fail with an exception pending. */
bool sampling_take(Thread *t, Handle threads, int32_t max_depth, Sampling *sampling);

/* A StackTraceElement[]. */
Object *sampling_stack_trace(Thread *t, const Sampling *sampling, const ThreadSample *sample);

/* The thread that holds object exclusively, if object is a java.util.concurrent lock. */
Object *synchronizer_owner(const Thread *t, const Object *object);

#endif
