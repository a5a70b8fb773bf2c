/* cast.h: an isolate's threads together with some of its virtual threads, during a pause.
 *
 * A virtual thread that is on no carrier gets a *stand-in*: a Thread that has its object, frames,
 * locks and wait, so that whatever reads those need not know the difference. A carrier has them for
 * the virtual thread that it carries. While a cast is open, threads_find finds both. */
#ifndef VM_RUNTIME_THREADS_CAST_H
#define VM_RUNTIME_THREADS_CAST_H

#include "runtime/library_objects.h"
#include "runtime/thread.h"

typedef struct Cast {
    Thread *taker;
    Thread *first; /* The stand-ins, newest first, and then the isolate's list. */
    uint32_t stand_in_count;
} Cast;

enum { MAX_STAND_INS = 4096 };

#define EACH_IN_CAST(thread, cast) \
    for (Thread *thread = (cast)->first; (thread); (thread) = (thread)->listing.next)

/* t has paused the isolate, and closes the cast before it ends the pause or collects. */
Cast cast_open(Thread *t);
void cast_close(Cast *cast);

/* The Thread for any java.lang.Thread; a stand-in is made if need be. NULL if the thread is not
 * alive, or there is no room. */
Thread *cast_add(Cast *cast, Object *object);

/* For any of the cast. */
ThreadState cast_state(const Thread *thread);

/* A copy of a carrier, as it would be without its virtual thread. */
Thread cast_bare_carrier(const Thread *carrier);

#endif
