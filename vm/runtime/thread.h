/* thread.h: one thread of one isolate: a Java stack, and the carrier that runs it.
 *
 * Each part is declared by the module that owns it. Unless noted, members may be used only by the
 * thread itself, or by whoever has paused the isolate. */
#ifndef VM_RUNTIME_THREAD_H
#define VM_RUNTIME_THREAD_H

#include "runtime/class_set.h"
#include "runtime/library_state.h"
#include "runtime/threads/carrier.h"
#include "runtime/threads/java_stack.h"
#include "runtime/threads/stack_memory.h"
#include "runtime/threads/threads.h"
#include "runtime/threads/wait.h"
#include "runtime/tiering.h"
#include "runtime/timing/sampling.h"
#include "runtime/timing/timeline.h"

struct Thread {
    /* What compiled code uses most comes first, where short offsets reach it. */
    char *heap_base;
    uint8_t *cards;
    Isolate *isolate;
    Object *exception; /* See exception.h. */
    Ref current;       /* What Thread.currentThread gives: `object`, or a virtual thread. */
    Ref scoped_values; /* The library's cache of them. */
    ThreadTiering tiering;
    Carrier carrier;
    JavaStack stack;

    Object *object;      /* Its java.lang.Thread; NULL while the VM works without one. */
    Object *stop_reason; /* What Thread.stop gave it to throw. Under threads.lock. */
    uint32_t serial;     /* Unique in the isolate, and never 0. */
    uint32_t hash_seed;
    bool in_error; /* It is making an OutOfMemoryError, and may exceed the heap limit. */

    StackMemory memory;
    ThreadListing listing;
    Wait wait;
    Timeline timeline;
    ThreadSampling sampling;
    ThreadLoading loading;
    ThreadLibraryState library;
};

#endif
