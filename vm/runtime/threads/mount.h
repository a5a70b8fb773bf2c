/* mount.h: a continuation while a thread runs it; see interp/continuation.h.
 *
 * Its innermost frames are on the thread's stack. The rest may still be *frozen* in its chunk, and
 * runtime/frames.h walks through both. A Mount lies in the C frame that entered the continuation.
 */
#ifndef VM_RUNTIME_THREADS_MOUNT_H
#define VM_RUNTIME_THREADS_MOUNT_H

#include "runtime/handle.h"

struct Mount {
    const Thread *thread;
    Handle continuation;
    Handle chunk;          /* Null until it first yields. */
    Handle virtual_thread; /* Whose it is. Has no slot if it is not a virtual thread's. */
    uint32_t pins;         /* How many critical sections it is in. */

    Mount *outer;
    const Frame *base; /* The innermost frame that is not the continuation's. */
    uint32_t outer_lock_count;
    bool has_left;

    /* It is busy if it has come back before its isolate's next pause; see interp/deferral.h. Then,
     * while thawed machine frames run, these are the kind of their result, and their end. */
    bool is_busy;
    char run_result;
    const void *run_end;
};

/* The innermost that is a virtual thread's, or NULL. */
static inline const Mount *mount_of_virtual(const Thread *t)
{
    const Mount *mount = t->stack.mount;
    while (mount && !mount->virtual_thread.slot)
        mount = mount->outer;
    return mount;
}

/* The java.lang.Thread whose frames t runs: its own or a virtual one. Unlike t->current, it changes
 * only together with those frames. */
static inline Object *mount_running_thread(const Thread *t)
{
    const Mount *mount = mount_of_virtual(t);
    return mount ? handle_get(mount->virtual_thread) : t->object;
}

#endif
