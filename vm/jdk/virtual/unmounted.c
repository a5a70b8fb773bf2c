/* What a virtual thread's fields say of it; see runtime/library_objects.h. */
#include <string.h>

#include "jdk/native.h"
#include "jdk/shape.h"
#include "jdk/virtual/continuations.h"
#include "jdk/virtual/lobby.h"
#include "runtime/library.h"
#include "runtime/library_objects.h"

/* Values of VirtualThread.state that every update has. Another thread sets SUSPENDED while it reads
 * the stack. */
enum { NEW = 0, TERMINATED = 99, SUSPENDED = 1 << 8 };

static int32_t state_of(const Object *thread)
{
    return JDK_FIELD(thread, const volatile int32_t, "state") & ~SUSPENDED;
}

bool library_is_live_virtual(const Object *object)
{
    const Class *cls = object_class(object);
    return class_is_subtype(cls, known.thread) && native_class_is(cls, JDK_VIRTUAL_THREAD) &&
           state_of(object) != NEW && state_of(object) != TERMINATED;
}

/* The other values are told by their names, since updates have renumbered them. */
static bool is_in_state(const Thread *t, const Object *thread, const char *name)
{
    const Class *cls = object_class(thread);
    return class_declared_field(cls, name, "I") &&
           *(const int32_t *)native_static(t, cls, name) == state_of(thread);
}

/* Thread has a field of the same name, which JDK_GET_REF would take. */
static Object *continuation_of(const Thread *t, const Object *thread)
{
    const Field *field = class_declared_field(object_class(thread), "cont", NULL);
    return object_get_ref(t, thread, field->offset);
}

Unmounted library_unmounted(const Thread *t, const Object *thread)
{
    Unmounted found = {.chunk = continuations_chunk(t, continuation_of(t, thread))};
    const Object *ticket = found.chunk ? object_get_ref(t, found.chunk, jdk.chunk_ticket) : NULL;
    if (ticket && ticket_line(t, ticket) != LINE_PARKED) {
        bool is_entering = ticket_line(t, ticket) == LINE_ENTERING;
        found.monitor = ticket_object(t, ticket);
        found.wait = is_entering ? WAIT_MONITOR : WAIT_NOTIFY;
        found.state = is_entering                                   ? THREAD_STATE_BLOCKED
                      : JDK_FIELD(thread, const int64_t, "timeout") ? THREAD_STATE_TIMED_WAITING
                                                                    : THREAD_STATE_WAITING;
        return found;
    }
    bool is_timed = is_in_state(t, thread, "TIMED_PARKED");
    if (is_timed || ticket || is_in_state(t, thread, "PARKED")) {
        found.wait = WAIT_PARK;
        found.state = is_timed ? THREAD_STATE_TIMED_WAITING : THREAD_STATE_WAITING;
        found.owner = ticket ? library_lock_owner(t, ticket_object(t, ticket)) : NULL;
    }
    return found;
}
