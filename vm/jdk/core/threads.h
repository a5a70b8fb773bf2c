/* threads.h: the class library's own helper threads, which start only when they have work. */
#ifndef VM_JDK_CORE_THREADS_H
#define VM_JDK_CORE_THREADS_H

#include "runtime/handle.h"

/* In the order in which the boot starts them. */
typedef enum {
    HELPER_THREAD_REFERENCES,
    HELPER_THREAD_FINALIZER,
    HELPER_THREAD_CLEANER,
    HELPER_THREAD_COUNT
} HelperThread;

/* Starts the helper's thread, unless it has been started. Never collects. */
void helper_wake(Thread *t, HelperThread helper);

/* As library_attach_thread, for any ThreadGroup. Without a name, the thread gets a number. */
bool thread_attach_to_group(Thread *t, const char *name, Handle group);

/* Binds t to a java.lang.Thread, or unbinds t if object is NULL. */
void thread_adopt_object(Thread *t, Object *object);

/* Gives the calling OS thread that name. */
void thread_set_os_name(const Thread *t, const Object *name);

/* The waits of Thread.sleep and LockSupport.park. They may collect and throw. */
void thread_sleep_until(Thread *t, int64_t deadline);
void thread_park_until(Thread *t, int64_t deadline);

#endif
