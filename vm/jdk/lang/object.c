/* java.lang.Object, and String.intern. */
#include "jdk/lang/object.h"
#include "jdk/lang/arraycopy.h"
#include "jdk/native.h"
#include "jdk/virtual/monitors.h"
#include "os/clock.h"
#include "runtime/describe.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/threads.h"

static Object *get_class(Thread *t, Handle self)
{
    return class_mirror(t, object_class(handle_get(self)));
}

static int32_t hash_code(Thread *t, Handle self)
{
    return object_identity_hash(t, handle_get(self));
}

static Object *clone_object(Thread *t, Handle self)
{
    const Class *cls = object_class(handle_get(self));
    if (class_is_array(cls))
        return array_clone(t, self);
    if (!(cls->traits & CLASS_CLONEABLE) || cls->layout == LAYOUT_REFERENCE) {
        exception_throw(t, "java/lang/CloneNotSupportedException", "%s", describe_class(t, cls));
        return NULL;
    }
    Handle copy = handle_new(t, heap_clone(t, self));
    if (handle_get(copy) && (cls->traits & CLASS_FINALIZABLE))
        library_register_finalizer(t, handle_get(copy));
    return handle_get(copy);
}

static void notify_one(Thread *t, Handle self)
{
    monitor_notify(t, handle_get(self), false);
}

static void notify_all(Thread *t, Handle self)
{
    monitor_notify(t, handle_get(self), true);
}

static bool throw_if_interrupted(Thread *t)
{
    if (!t->object || !atomic_exchange(&FIELD(t->object, _Atomic bool, jdk.thread_interrupted), 0))
        return false;
    exception_throw_plain(t, JDK_INTERRUPTED_EXCEPTION);
    return true;
}

/* A thread that is both notified and interrupted returns, so no notification is lost (JLS 17.2.4).
 */
void object_end_wait(Thread *t)
{
    if (threads_deliver_stop(t) && !t->wait.was_notified)
        throw_if_interrupted(t);
}
static void wait_on(Thread *t, Handle self, int64_t millis)
{
    if (millis < 0) {
        exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION, "timeout value is negative");
        return;
    }
    bool is_held = monitor_is_held(t, handle_get(self));
    if (is_held && !throw_if_interrupted(t) && t->stack.mount)
        monitors_wait(t, self, millis);
    if (exception_pending(t))
        return;
    int64_t deadline = millis ? clock_after(millis, NS_PER_MS) : NO_DEADLINE;
    if (monitor_wait(t, handle_get(self), deadline))
        object_end_wait(t);
}

static Object *intern(Thread *t, Handle self)
{
    return intern_string(t, handle_get(self));
}

static const Native root_natives[] = {
    NATIVE("getClass()L", get_class),   NATIVE("hashCode()I", hash_code),
    NATIVE("clone()L", clone_object),   NATIVE("notify()V", notify_one),
    NATIVE("notifyAll()V", notify_all), NATIVE("wait(J)V", wait_on),
    NATIVE("wait0(J)V", wait_on),
};

static const Native string_natives[] = {
    NATIVE("intern()L", intern),
};

const NativeClass object_natives[] = {
    NATIVE_CLASS(JDK_OBJECT, root_natives),
    NATIVE_CLASS(JDK_STRING, string_natives),
    {0},
};
