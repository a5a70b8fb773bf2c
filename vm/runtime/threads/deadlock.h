/* deadlock.h: finding threads that wait for one another in a circle, through monitors, the locks of
 * java.util.concurrent and class initialisation.
 *
 * A circle can only be closed by a thread that begins to wait. So nothing polls: in a hosted
 * isolate, a thread that has waited a second for a lock pauses the others and looks, unless
 * somebody has looked since it began. An isolate without such waits is never paused for this. For a
 * virtual thread that waits on no carrier, a thread that parks looks in its place. */
#ifndef VM_RUNTIME_THREADS_DEADLOCK_H
#define VM_RUNTIME_THREADS_DEADLOCK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "runtime/types.h"

typedef struct Cast Cast; /* See cast.h. */

typedef struct {
    _Atomic uint32_t threads; /* How many are in a circle. The host is notified of a change. */
    _Atomic uint32_t backoff; /* Each step doubles the time between two looks. */
    _Atomic int64_t looked_at;
    _Atomic uint32_t locked_out; /* How many virtual threads wait for a lock on no carrier. */
    _Atomic int64_t
        virtual_since; /* As Wait.unchecked_since, for the first of them since the last look. */
} Deadlocks;

/* A thread in Object.wait still lists the monitor, which it has given up. This and the next three
 * are for a thread that has paused the isolate. */
bool deadlock_holds(const Thread *thread, const Object *object);

/* Or NULL. Many threads often wait for one monitor, so `likely`, unless NULL, is tried first. */
Thread *deadlock_monitor_holder(const Cast *cast, const Object *object, Thread *likely);

/* Which waits count. Each adds to the one before; java knows only the first two. */
typedef enum {
    THROUGH_MONITORS,
    THROUGH_LOCKS,
    THROUGH_ALL, /* Class initialisation too, and a lock that is to be taken again after a signal.
                  */
} DeadlockScope;

/* Sets wait.holder in every thread, and readies them for deadlock_walk. */
void deadlock_link(const Cast *cast, DeadlockScope scope);

/* Follows wait.holder from start. If that leads into a circle which no earlier walk has reached,
 * returns how many threads it has passed, those of the circle last. Otherwise 0. */
uint32_t deadlock_walk(Thread *start);

/* Adds to the cast the virtual threads that may be in a circle, and sets wait.holder and
 * wait.deadlock in all of it. */
void deadlock_find(Cast *cast);

/* Says that a virtual thread has begun or ceased to wait for a lock on no carrier. */
void deadlock_note_virtual(Isolate *isolate, bool has_begun);

/* Bracket a wait, of any kind. wait.kind is set before the first, and cleared before the second. */
void deadlock_begin_wait(Thread *t);
void deadlock_end_wait(Thread *t);

/* thread_sleep, for use in between. It may look for deadlocks, and may return early. */
bool deadlock_sleep(Thread *t, uint32_t seen, int64_t deadline);

#endif
