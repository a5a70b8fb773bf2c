/* library_objects.h: the VM's view of the JDK's own objects, whose fields only vm/jdk knows.
 *
 * None of these runs Java code, and only library_new_string collects or throws. t may be any thread
 * of the object's isolate. A name or a message is a String, or NULL if there is none. */
#ifndef VM_RUNTIME_LIBRARY_OBJECTS_H
#define VM_RUNTIME_LIBRARY_OBJECTS_H

#include "runtime/threads/wait.h"
#include "runtime/types.h"

/* ---- Strings; see also strings.h ---- */

typedef struct {
    const void *data;
    size_t length;
    bool is_latin1; /* Or else UTF-16. */
} StringChars;

/* The characters must not be in the heap. NULL means that an exception is pending. */
Object *library_new_string(Thread *t, StringChars chars);

/* A string's characters, in place. Valid until the next collection. */
StringChars library_string_chars(const Thread *t, const Object *string);

/* ---- Mirrors, loaders and modules ---- */

/* For a new mirror. loader, module and component may each be NULL. */
void library_fill_mirror(const Thread *t, Object *mirror, const Object *loader,
                         const Object *module, const Object *component);
void library_set_protection_domain(const Thread *t, Object *mirror, const Object *domain);
void library_set_class_data(const Thread *t, Object *mirror, const Object *data);

Object *library_loader_parent(const Thread *t, const Object *loader);
Object *library_loader_name(const Thread *t, const Object *loader);
Object *library_loader_name_and_id(const Thread *t, const Object *loader);
Object *library_unnamed_module(const Thread *t, const Object *loader);
bool library_is_parallel_capable(const Thread *t, const Object *loader);

Object *library_module_name(const Thread *t, const Object *module);
Object *library_module_version(const Thread *t, const Object *module);

/* ---- Throwables ---- */

Object *library_throwable_message(const Thread *t, const Object *throwable);
Object *library_throwable_cause(const Thread *t, const Object *throwable); /* NULL if none. */
void library_set_throwable_cause(const Thread *t, Object *throwable, const Object *cause);

/* ---- Instances of java.lang.Thread ---- */

typedef enum {
    THREAD_STATE_RUNNABLE,
    THREAD_STATE_BLOCKED,
    THREAD_STATE_WAITING,
    THREAD_STATE_TIMED_WAITING
} ThreadState;

/* All of these need t to have its object. The first three are about the virtual thread that it
 * carries, if any. */
Object *library_thread_name(const Thread *t);
int64_t library_thread_id(const Thread *t);
Object *library_park_blocker(const Thread *t);
Object *library_carrier_name(const Thread *t);
int library_thread_priority(const Thread *t);
bool library_thread_is_interrupted(const Thread *t);
ThreadState library_thread_state(const Thread *t);
/* For monitors: the two states of waiting mean Object.wait here. */
void library_set_thread_state(const Thread *t, ThreadState state);

/* Where the object keeps its Thread; see threads_bind. */
Thread *volatile *library_thread_peer(const Object *object);

/* ---- Virtual threads, while the isolate is paused ---- */

/* Whether it is one that has started and not ended. */
bool library_is_live_virtual(const Object *object);

/* For one that is on no carrier: what runtime/threads/cast.h must know. */
typedef struct {
    Object *chunk; /* NULL if it has not run yet. */
    ThreadState state;
    WaitKind wait;
    Object *monitor; /* For WAIT_MONITOR and WAIT_NOTIFY. */
    Object *owner;   /* For WAIT_PARK: the thread that holds the lock, if it waits for one. */
} Unmounted;
Unmounted library_unmounted(const Thread *t, const Object *thread);

/* Visits those that wait for a lock on no carrier. Only a hosted isolate knows of all of them. */
void library_visit_locked_out(const Thread *t, void (*visit)(void *context, Object *thread),
                              void *context);

#endif
