#include "runtime/threads/cast.h"

#include <stdlib.h>

#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/object.h"
#include "runtime/threads/mount.h"

typedef struct {
    Thread thread;
    Mount view;
    Object *chunk;
    ThreadState state;
} StandIn;

/* No thread of an isolate has such a serial. */
#define FIRST_SERIAL (UINT32_MAX - MAX_STAND_INS)

static void bind_all(const Cast *cast, bool is_open)
{
    EACH_IN_CAST (thread, cast)
        if (mount_of_virtual(thread))
            threads_bind(mount_running_thread(thread), is_open ? thread : NULL);
}

Cast cast_open(Thread *t)
{
    Cast cast = {t, t->isolate->threads.first, 0};
    bind_all(&cast, true);
    return cast;
}

void cast_close(Cast *cast)
{
    bind_all(cast, false);
    for (; cast->stand_in_count; cast->stand_in_count--) {
        Thread *stand_in = cast->first;
        cast->first = stand_in->listing.next;
        free(stand_in);
    }
}

Thread *cast_add(Cast *cast, Object *object)
{
    const Thread *t = cast->taker;
    Thread *found = threads_find(t->isolate, object);
    if (found || !library_is_live_virtual(object) || cast->stand_in_count == MAX_STAND_INS)
        return found;
    StandIn *own = malloc(sizeof *own);
    if (!own)
        return NULL;
    Unmounted unmounted = library_unmounted(t, object);
    Object *locks = unmounted.chunk ? object_get_ref(t, unmounted.chunk, known.chunk_locks) : NULL;
    *own = (StandIn){
        .thread = {.heap_base = t->heap_base,
                   .isolate = t->isolate,
                   .object = object,
                   .serial = FIRST_SERIAL + cast->stand_in_count++,
                   .stack = {.mount = &own->view,
                             .locks = locks ? ARRAY_DATA(locks, HeldLock) : NULL,
                             .lock_count =
                                 locks ? (uint32_t)array_length(locks) / REFS_PER_LOCK : 0},
                   .listing = {.next = cast->first, .is_daemon = true},
                   .wait = {.kind = unmounted.wait, .object = unmounted.monitor}},
        .view = {.thread = &own->thread,
                 .chunk = {&own->chunk},
                 .virtual_thread = {&own->thread.object}},
        .chunk = unmounted.chunk,
        .state = unmounted.state,
    };
    threads_bind(object, &own->thread);
    return cast->first = &own->thread;
}

ThreadState cast_state(const Thread *thread)
{
    return thread->serial >= FIRST_SERIAL ? ((const StandIn *)thread)->state
                                          : library_thread_state(thread);
}

Thread cast_bare_carrier(const Thread *carrier)
{
    const Mount *carried = mount_of_virtual(carrier);
    Thread bare = {.heap_base = carrier->heap_base,
                   .isolate = carrier->isolate,
                   .object = carrier->object,
                   .serial = carrier->serial,
                   .stack = {.frame = (Frame *)carried->base,
                             .frames_end = carrier->stack.frames_end,
                             .mount = carried->outer,
                             .locks = carrier->stack.locks,
                             .lock_count = carried->outer_lock_count},
                   .listing = {.is_daemon = carrier->listing.is_daemon}};
    for (const Mount *each = carrier->stack.mount; each != carried->outer; each = each->outer)
        bare.stack.locks -= each->outer_lock_count;
    return bare;
}
