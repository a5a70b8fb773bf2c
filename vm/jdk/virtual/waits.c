#include "jdk/virtual/waits.h"

#include <string.h>

#include "classfile/names.h"
#include "jdk/native.h"
#include "runtime/describe.h"
#include "runtime/library.h"

/* The library parks for all of these, a few calls below. */
static const struct {
    const char *holder;
    const char *method; /* NULL for any. */
    Activity activity;
} callers[] = {
    {JDK_OBJECT, NULL, ACTIVITY_WAITING},
    {JDK_VIRTUAL_THREAD, "sleepNanos", ACTIVITY_SLEEPING},
    {"sun/nio/ch/Poller", NULL, ACTIVITY_IO},
};

enum { CALLER_DEPTH = 12, NAME_BYTES = 256 };

static Activity activity_of(const Thread *view, FrameIterator it)
{
    for (int depth = 0; depth < CALLER_DEPTH; depth++) {
        for (size_t i = 0; i < COUNT_OF(callers); i++)
            if (native_class_is(it.method->holder, callers[i].holder) &&
                (!callers[i].method || strcmp(method_name(it.method), callers[i].method) == 0))
                return callers[i].activity;
        if (!frames_next(&it))
            break;
    }
    const Object *blocker = library_park_blocker(view);
    bool has_ticket = object_get_ref(view, handle_get(view->stack.mount->chunk), jdk.chunk_ticket);
    return has_ticket || (blocker && library_is_lock(blocker)) ? ACTIVITY_LOCK : ACTIVITY_WAITING;
}

void waits_report(Thread *t, const Mount *mount)
{
    Mount frozen = *mount;
    const Thread view = {.heap_base = t->heap_base, .isolate = t->isolate, .stack.mount = &frozen};
    frozen.thread = t;
    Object *chunk = handle_get(mount->chunk);
    char name[NAME_BYTES];
    describe_thread_into(&view, name, sizeof name);
    VirtualWait wait = {.left_at = FIELD(chunk, int64_t, jdk.chunk_left_at),
                        .left_from = FIELD(chunk, uint32_t, jdk.chunk_left_from),
                        .thread_id = library_thread_id(&view),
                        .name = name,
                        .frames = frames_of_frozen(&frozen)};
    frames_next(&wait.frames);
    wait.activity = activity_of(&view, wait.frames);
    sampler_note_return(t, &wait);
    waits_note_leaving(t, chunk); /* It may have to wait on for a monitor. */
}
