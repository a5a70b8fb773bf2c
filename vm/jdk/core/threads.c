/* java.lang.Thread.
 *
 * A helper thread that the boot starts does not run in the template: it is only listed, as dormant.
 * Each helper is a loop over state in the heap, so every isolate can start it from the top when it
 * first has work. */
#include "jdk/core/threads.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "jdk/lang/build.h"
#include "jdk/release.h"
#include "os/clock.h"
#include "os/lock.h"
#include "runtime/describe.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/resources/shortage.h"
#include "runtime/resources/stdio.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/mount.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/threads.h"

enum { OS_NAME_BYTES = 16 };

void thread_adopt_object(Thread *t, Object *object)
{
    lock_acquire(&t->isolate->threads.lock);
    if (t->object)
        threads_bind(t->object, NULL);
    if (object)
        threads_bind(object, t);
    t->object = object;
    t->current = ref_encode(t, object);
    t->scoped_values = 0;
    lock_release(&t->isolate->threads.lock);
}

bool thread_attach_to_group(Thread *t, const char *name, Handle group)
{
    HANDLE_SCOPE(t);
    Handle text = handle_new(t, name ? string_new(t, name) : NULL);
    Object *object = exception_pending(t) ? NULL : heap_alloc(t, known.thread);
    if (!object)
        return false;
    /* 17's constructor copies the priority from the current thread, which is this very object. */
    if (thread_fields(t, object))
        FIELD(object, int32_t, jdk.thread_priority) = THREAD_NORMAL_PRIORITY;
    thread_adopt_object(t, object);
    call_constructor(t, object,
                     name ? "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"
                          : "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V",
                     handle_get(group), handle_get(text));
    if (!exception_pending(t))
        FIELD(thread_fields(t, t->object), bool, jdk.thread_daemon) = t->listing.is_daemon;
    thread_set_status(t, t->object, THREAD_RUNNABLE);
    /* Only 17's groups list their threads, and System.initPhase1 adds the main thread there. */
    if (release_is(IN_17) && !isolate_is_template(t->isolate))
        call_virtual(t, handle_get(group), "add", "(Ljava/lang/Thread;)V", t->object);
    if (exception_pending(t))
        thread_adopt_object(t, NULL);
    return !exception_pending(t);
}

bool library_attach_thread(Thread *t, const char *name, bool in_main_group)
{
    HANDLE_SCOPE(t);
    Root group = in_main_group ? ROOT_MAIN_GROUP : ROOT_SYSTEM_GROUP;
    return thread_attach_to_group(t, name, handle_new(t, isolate_root(t, group)));
}

static void call_private(Thread *t, const char *name, const char *descriptor, Object *argument)
{
    if (!exception_is_death(t))
        call_method(t, class_declared_method(known.thread, name, descriptor),
                    (Value[]){{.l = t->object}, {.l = argument}});
}

static void report_uncaught(Thread *t)
{
    call_private(t, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V", exception_catch(t));
    Object *second = exception_catch(t);
    if (!second)
        return;
    HANDLE_SCOPE(t);
    const char *line = scratch_printf(
        t, "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n",
        describe_class(t, object_class(second)), string_to_utf8(t, library_thread_name(t), NULL));
    if (line)
        stdio_write(t, STDERR_FILENO, line, strlen(line));
    exception_catch(t);
}

void library_detach_thread(Thread *t)
{
    t->library.role = ROLE_NONE;
    if (exception_pending(t))
        report_uncaught(t);
    call_private(t, "exit", "()V", NULL);
    exception_catch(t);
    if (exception_pending(t))
        return;
    HANDLE_SCOPE(t);
    Handle object = handle_new(t, t->object);
    bool is_locked = monitor_enter(t, t->object);
    exception_catch(t);
    thread_set_status(t, t->object, THREAD_TERMINATED);
    thread_adopt_object(t, NULL);
    if (is_locked)
        monitor_notify(t, handle_get(object), true);
    monitor_release_to(t, 0);
}

void thread_set_os_name(const Thread *t, const Object *name)
{
    char text[OS_NAME_BYTES];
    string_copy_utf8(t, name, text, sizeof text);
    pthread_setname_np(pthread_self(), text);
}

void library_run_thread(Thread *t, UNUSED intptr_t unused)
{
    thread_set_os_name(t, library_thread_name(t));
    t->library.role = ROLE_RUN;
    call_virtual(t, t->object, "run", "()V");
    library_detach_thread(t);
}

static ThreadPlan plan_for(const Thread *t, Object *object)
{
    int64_t stack_bytes = FIELD(thread_fields(t, object), int64_t, jdk.thread_stack_size);
    return (ThreadPlan){.body = library_run_thread,
                        .object = object,
                        .stack_bytes = stack_bytes > 0 ? (size_t)stack_bytes : 0,
                        .is_daemon = thread_is_daemon(t, object)};
}

void helper_wake(Thread *t, HelperThread helper)
{
    Ref *slot = &ARRAY_DATA(isolate_root(t, ROOT_DORMANT_THREADS), Ref)[helper];
    Object *object = *slot ? ref_decode(t, __atomic_exchange_n(slot, 0, __ATOMIC_ACQ_REL)) : NULL;
    if (!object)
        return;
    thread_set_status(t, object, THREAD_RUNNABLE);
    if (threads_request(t->isolate, plan_for(t, object)) != 0)
        ref_store(t, slot, object);
}

static void list_dormant(Thread *t, Object *object)
{
    Object *dormant = isolate_root(t, ROOT_DORMANT_THREADS);
    size_t index = 0;
    while (index < HELPER_THREAD_COUNT && array_get(t, dormant, index))
        index++;
    if (index == HELPER_THREAD_COUNT) {
        exception_throw(t, JDK_INTERNAL_ERROR, "a template cannot start this thread");
        return;
    }
    array_set(t, dormant, index, object);
    threads_bind(object, THREAD_DORMANT);
    thread_set_status(t, object, THREAD_WAITING);
}

static void start(Thread *t, Handle self)
{
    if (isolate_is_template(t->isolate)) {
        list_dormant(t, handle_get(self));
        return;
    }
    if (!budget_permits(t->isolate, 0) && !shortage_await_relief(t))
        return;
    thread_set_status(t, handle_get(self), THREAD_RUNNABLE);
    if (threads_start(t->isolate, plan_for(t, handle_get(self))) == 0)
        return;
    thread_set_status(t, handle_get(self), THREAD_NEW);
    exception_throw_out_of_memory(t, "unable to create native thread: possibly out of memory or "
                                     "process/resource limits reached");
}

static Object *current_thread(Thread *t)
{
    return ref_decode(t, t->current);
}

/* The library takes this for the address of a counter. A template cannot hold an address, so the
 * field that keeps the result is itself the counter; see leaves/objects.c. */
static int64_t first_free_id(void)
{
    enum { AFTER_MAIN_THREAD = 4 };
    return AFTER_MAIN_THREAD;
}

static bool is_alive(UNUSED Thread *t, Handle self)
{
    return FIELD(handle_get(self), volatile int64_t, jdk.thread_peer) != 0;
}

static void yield(Thread *t)
{
    blocking_begin_busy(t);
    sched_yield();
    blocking_end(t);
}

/* Sleeps until the deadline, an interrupt, Thread.stop or, when parked, a permit. */
static void doze(Thread *t, WaitKind kind, int64_t deadline, int32_t status)
{
    stall_begin(&t->wait.waited);
    t->wait.kind = kind;
    t->wait.deadline = deadline;
    thread_set_status(t, t->object, status);
    deadlock_begin_wait(t);
    for (uint32_t seen = thread_wakeups(t);
         !library_thread_is_interrupted(t) && !(t->carrier.attention & ATTENTION_THROW) &&
         !(kind == WAIT_PARK && t->library.permit) &&
         (deadline == NO_DEADLINE || clock_now() < deadline);
         seen = thread_wakeups(t))
        if (!deadlock_sleep(t, seen, deadline))
            break;
    thread_set_status(t, t->object, THREAD_RUNNABLE);
    t->wait.kind = WAIT_NONE;
    deadlock_end_wait(t);
    stall_end(&t->wait.waited);
}

static void end_sleep(Thread *t)
{
    if (exception_pending(t) || !threads_deliver_stop(t) || !library_thread_is_interrupted(t))
        return;
    FIELD(t->object, volatile bool, jdk.thread_interrupted) = false;
    exception_throw(t, JDK_INTERRUPTED_EXCEPTION, "sleep interrupted");
}

void thread_sleep_until(Thread *t, int64_t deadline)
{
    doze(t, WAIT_SLEEP, deadline, THREAD_SLEEPING);
    end_sleep(t);
}

void thread_park_until(Thread *t, int64_t deadline)
{
    doze(t, WAIT_PARK, deadline, deadline == NO_DEADLINE ? THREAD_PARKED : THREAD_TIMED_PARKED);
    t->library.permit = 0;
}

static void sleep_for(Thread *t, int64_t count, int64_t unit_ns)
{
    if (count < 0) {
        exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION, "timeout value is negative");
        return;
    }
    if (count) {
        thread_sleep_until(t, clock_after(count, unit_ns));
        return;
    }
    yield(t);
    end_sleep(t);
}

static void sleep_milliseconds(Thread *t, int64_t count)
{
    sleep_for(t, count, NS_PER_MS);
}

static void sleep_nanoseconds(Thread *t, int64_t count)
{
    sleep_for(t, count, 1);
}

static void park(Thread *t, UNUSED Handle unsafe, bool is_absolute, int64_t time)
{
    if (atomic_exchange(&t->library.permit, 0) || time < 0 || (is_absolute && !time))
        return;
    int64_t deadline = NO_DEADLINE;
    if (is_absolute)
        deadline = clock_after(time - clock_read(CLOCK_REALTIME) / NS_PER_MS, NS_PER_MS);
    else if (time)
        deadline = clock_after(time, 1);
    thread_park_until(t, deadline);
}

/* Sets and clears attention bits of the thread that object stands for, if that thread is running,
 * and wakes it. With permit, also gives it LockSupport's permit. */
static void nudge(Thread *t, const Object *object, uint32_t set, uint32_t clear, bool permit)
{
    threads_lock_for(t->isolate, object);
    Thread *target = threads_find(t->isolate, object);
    if (target) {
        if (set)
            target->carrier.attention |= set;
        if (clear)
            target->carrier.attention &= ~clear;
        if (permit)
            target->library.permit = 1;
        thread_wake(target);
    }
    lock_release(&t->isolate->threads.lock);
}

Object *library_lock_owner(const Thread *t, const Object *blocker)
{
    if (!native_class_extends(object_class(blocker),
                              "java/util/concurrent/locks/AbstractOwnableSynchronizer"))
        return NULL;
    return JDK_GET_REF(t, blocker, "exclusiveOwnerThread");
}

/* A signal moves the thread's node to the lock's queue, and leaves the thread parked. */
Object *library_condition_owner(const Thread *t, const Object *blocker)
{
    const Class *cls = object_class(blocker);
    if (cls->super != known.object ||
        !native_class_extends(
            cls, "java/util/concurrent/locks/AbstractQueuedSynchronizer$ConditionObject"))
        return NULL;
    const Object *lock = JDK_GET_REF(t, blocker, "this$0");
    const Object *self = mount_running_thread(t);
    Object *owner = lock && library_is_lock(lock) ? library_lock_owner(t, lock) : NULL;
    const Object *node = owner && owner != self ? JDK_GET_REF(t, lock, "tail") : NULL;
    for (size_t left = t->isolate->threads.count + t->isolate->deadlocks.locked_out;
         node && left > 0; left--) {
        if (JDK_GET_REF(t, node, "waiter") == self)
            return owner;
        node = JDK_GET_REF(t, node, "prev");
    }
    return NULL;
}

bool library_is_lock(const Object *blocker)
{
    const Class *cls = object_class(blocker);
    return native_class_extends(cls, "java/util/concurrent/locks/ReentrantLock$Sync") ||
           native_class_extends(cls, "java/util/concurrent/locks/ReentrantReadWriteLock$Sync") ||
           native_class_extends(cls, "java/util/concurrent/locks/StampedLock");
}

static void unpark(Thread *t, UNUSED Handle unsafe, Handle thread)
{
    if (handle_get(thread) && object_is_instance(handle_get(thread), known.thread))
        nudge(t, handle_get(thread), 0, 0, true);
}

static void interrupt(Thread *t, Handle self)
{
    nudge(t, handle_get(self), 0, 0, true);
}

static void suspend(Thread *t, Handle self)
{
    nudge(t, handle_get(self), ATTENTION_SUSPEND, 0, false);
    /* After a safepoint, the target has reached a poll and will go no further. */
    safepoint_begin(t);
    safepoint_end(t);
    threads_deliver_stop(t);
}

static void resume(Thread *t, Handle self)
{
    nudge(t, handle_get(self), 0, ATTENTION_SUSPEND, false);
}

static void stop(Thread *t, Handle self, Handle reason)
{
    threads_lock_for(t->isolate, handle_get(self));
    Thread *target = threads_find(t->isolate, handle_get(self));
    if (target)
        target->stop_reason = handle_get(reason);
    lock_release(&t->isolate->threads.lock);
    nudge(t, handle_get(self), ATTENTION_THROW, 0, false);
    threads_deliver_stop(t);
}

static bool holds_lock(Thread *t, Handle object)
{
    return exception_require(t, object) && monitor_is_held(t, handle_get(object));
}

static void set_native_name(Thread *t, Handle self, Handle name)
{
    if (handle_get(self) == t->object)
        thread_set_os_name(t, handle_get(name));
}

/* Stores as many live threads as fit, and returns how many there are. */
static int32_t list_threads(Thread *t, Object *array)
{
    int32_t count = 0;
    Object *dormant = isolate_root(t, ROOT_DORMANT_THREADS);
    lock_acquire(&t->isolate->threads.lock);
    EACH_THREAD (each, t->isolate)
        if (each->object && count++ < array_length(array))
            array_set(t, array, (size_t)count - 1, each->object);
    for (size_t i = 0; i < HELPER_THREAD_COUNT; i++) {
        const Object *helper = array_get(t, dormant, i);
        if (helper && count++ < array_length(array))
            array_set(t, array, (size_t)count - 1, helper);
    }
    lock_release(&t->isolate->threads.lock);
    return count;
}

static Object *get_threads(Thread *t)
{
    for (int32_t count = 0;;) {
        Object *array = heap_alloc_refs(t, known.thread, count);
        if (!array || (count = list_threads(t, array)) == array_length(array))
            return array;
    }
}

static const Native natives[] = {
    NATIVE_NOTHING("registerNatives()V"),
    NATIVE("currentThread()L", current_thread),
    NATIVE("isAlive()Z", is_alive),
    NATIVE("yield()V", yield),
    NATIVE("yield0()V", yield),
    NATIVE("sleep(J)V", sleep_milliseconds),
    NATIVE("sleep0(J)V", sleep_nanoseconds),
    NATIVE("sleepNanos0(J)V", sleep_nanoseconds),
    NATIVE("getNextThreadIdOffset()J", first_free_id),
    NATIVE_NOTHING("findScopedValueBindings()L"), /* Only HotSpot ever forgets them. */
    NATIVE_NOTHING("ensureMaterializedForStackWalk(L)V"),
    NATIVE("start0()V", start),
    NATIVE("holdsLock(L)Z", holds_lock),
    NATIVE("getThreads()L", get_threads),
    NATIVE_NOTHING("setPriority0(I)V"),
    NATIVE("stop0(L)V", stop),
    NATIVE("suspend0()V", suspend),
    NATIVE("resume0()V", resume),
    NATIVE("interrupt0()V", interrupt),
    NATIVE_NOTHING("clearInterruptEvent()V"),
    NATIVE("setNativeName(L)V", set_native_name),
};

static const Native unsafe[] = {
    NATIVE("park(ZJ)V", park),
    NATIVE("unpark(L)V", unpark),
};

const NativeClass thread_natives[] = {
    NATIVE_CLASS("java/lang/Thread", natives),
    NATIVE_CLASS("jdk/internal/misc/Unsafe", unsafe),
    {0},
};
