/* Closing a shared arena, whose memory other threads may be using.
 *
 * The class library marks the scope as closed first. A thread checks that mark and touches the
 * memory within one method that is annotated with @Scoped, and compiled code reads the mark again
 * after every poll. So once a thread has been seen, in a pause, outside all such methods, it can no
 * longer reach the memory. */
#include "classfile/attribute.h"
#include "classfile/descriptor.h"
#include "jdk/native.h"
#include "os/clock.h"
#include "runtime/frames.h"
#include "runtime/isolate.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/safepoint.h"

#include <sys/param.h>

#define SCOPED_ACCESS_CLASS "jdk/internal/misc/ScopedMemoryAccess"

enum { FIRST_WAIT_NS = 10 * 1000, LONGEST_WAIT_NS = 10 * 1000 * 1000 };

static bool is_scoped(const Method *method)
{
    return native_class_is(method->holder, SCOPED_ACCESS_CLASS) &&
           attribute_has_annotation(method->holder->file, method_info(method).attributes,
                                    "L" SCOPED_ACCESS_CLASS "$Scoped;");
}

/* The methods that check a scope also use it in an exception handler, so the argument stays live
 * even in compiled frames. */
static bool has_argument(const FrameIterator *it, Ref object)
{
    unsigned slot = !(it->method->flags & ACC_STATIC);
    for (const char *p = method_descriptor(it->method) + 1; *p != ')'; p = descriptor_next(p)) {
        if (*p == 'L' && frames_local(it, slot) == object)
            return true;
        slot += kind_slots(descriptor_kind(p));
    }
    return false;
}

static bool is_accessing(const Thread *thread, Ref scope)
{
    for (FrameIterator it = frames_of(thread); frames_next(&it);)
        if (is_scoped(it.method) && has_argument(&it, scope))
            return true;
    return false;
}

/* The lowest serial, from `first` on, of another thread that is in an access; or 0. */
static uint32_t find_access(Thread *t, Handle scope, uint32_t first)
{
    uint32_t found = 0;
    safepoint_begin(t);
    EACH_THREAD (other, t->isolate)
        if (other != t && other->serial >= first && (!found || other->serial < found) &&
            is_accessing(other, ref_encode(t, handle_get(scope))))
            found = other->serial;
    safepoint_end(t);
    return found;
}

/* If this fails, the class library opens the scope again. */
static bool try_close(Thread *t, UNUSED Handle self, Handle scope)
{
    return !find_access(t, scope, 1);
}

/* This form cannot fail, so it lets the accesses finish. It waits for one thread after another,
 * since threads that keep trying might never all be outside at once. */
static void close_after_accesses(Thread *t, UNUSED Handle self, Handle scope)
{
    int64_t wait = FIRST_WAIT_NS;
    for (uint32_t serial = 1; (serial = find_access(t, scope, serial));
         wait = MIN(2 * wait, LONGEST_WAIT_NS))
        if (!thread_sleep(t, thread_wakeups(t), clock_after(wait, 1)))
            return;
}

static const Native access_natives[] = {
    NATIVE_NOTHING("registerNatives()V"),
    NATIVE("closeScope0(LL)Z", try_close),
    NATIVE("closeScope0(L)Z", try_close),
    NATIVE("closeScope0(LL)V", close_after_accesses),
};

const NativeClass scope_natives[] = {
    NATIVE_CLASS(SCOPED_ACCESS_CLASS, access_natives),
    {0},
};
