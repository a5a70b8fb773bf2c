/* Where threads can be captured, and how they go on; see runtime/library_snapshots.h. */
#include "runtime/library_snapshots.h"

#include "classes/link.h"
#include "classes/loader.h"
#include "interp/code.h"
#include "interp/plain_frames.h"
#include "jdk/core/launch.h"
#include "jdk/core/threads.h"
#include "jdk/lang/invocation.h"
#include "jdk/lang/object.h"
#include "jdk/management/gc_log.h"
#include "jdk/management/notifications.h"
#include "jdk/native.h"
#include "jdk/snapshot/api.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/library_objects.h"
#include "runtime/threads/monitor.h"

#include <string.h>

#define PROCESS_HANDLE_CLASS "java/lang/ProcessHandleImpl"

static bool is_among(const Method *method, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(method_name(method), names[i]) == 0)
            return (method->holder->traits & CLASS_IN_IMAGE) != 0;
    return false;
}

#define IS_AMONG(method, ...)                            \
    is_among(method, (const char *const[]){__VA_ARGS__}, \
             COUNT_OF(((const char *const[]){__VA_ARGS__})))

Stand library_stand_in_native(const Thread *thread, const Method *native)
{
    const Wait *wait = &thread->wait;
    if (api_is_capture(native))
        return thread == thread->isolate->pause.holder ? STAND_CAPTURING : STAND_NOWHERE;
    if (wait->kind == WAIT_SLEEP || wait->kind == WAIT_PARK)
        return wait->kind == WAIT_SLEEP ? STAND_SLEEP : STAND_PARK;
    if (IS_AMONG(native, "wait", "wait0") &&
        (wait->kind == WAIT_NOTIFY || wait->kind == WAIT_MONITOR))
        return wait->was_notified          ? STAND_NOTIFIED
               : wait->kind == WAIT_NOTIFY ? STAND_WAIT
                                           : STAND_WOKEN;
    bool has_done_nothing =
        thread->carrier.poise == POISE_IN_CALL || thread->carrier.poise == POISE_INTERRUPTED ||
        IS_AMONG(native, "waitForReferencePendingList", "takeVirtualThreadListToUnblock");
    return has_done_nothing ? STAND_AGAIN : STAND_NOWHERE;
}

static bool resumes_body(const Thread *thread, const Method *called)
{
    switch ((ThreadRole)thread->library.role) {
    case ROLE_RUN:
        return called && strcmp(method_name(called), "run") == 0;
    case ROLE_INITIALIZE_MAIN:
        return called && called == called->holder->initializer;
    case ROLE_MAIN:
        return called && strcmp(method_name(called), "main") == 0;
    case ROLE_AWAIT_OTHERS:
    case ROLE_AWAIT_OTHERS_FAILED:
    case ROLE_NOTIFY:
        return !called && thread->object;
    default:
        return false;
    }
}

bool library_resumes_call(const Thread *thread, const Method *native, const Slot *slots,
                          const Method *called)
{
    if (!native)
        return resumes_body(thread, called);
    if (called != called->holder->initializer)
        return invocation_has_called(thread, native, slots, called);
    /* These start again once the class is initialised. */
    return IS_AMONG(native, "forName0", "ensureClassInitialized0", "invoke0", "newInstance0",
                    "allocateInstance");
}

/* The instruction might find the monitor free at once, and so leave the thread's state BLOCKED. */
static void await_monitor(Thread *t)
{
    HANDLE_SCOPE(t);
    Handle object = handle_new(t, t->wait.object);
    if (monitor_finish_wait(t, handle_get(object)))
        monitor_let_go(t, handle_get(object));
}

static void finish_innermost(Thread *t, Stand stand)
{
    if (stand == STAND_BLOCKED)
        await_monitor(t);
    if (stand == STAND_AGAIN || stand == STAND_BLOCKED)
        return;
    if (stand == STAND_SLEEP)
        thread_sleep_until(t, t->wait.deadline);
    else if (stand == STAND_PARK)
        thread_park_until(t, t->wait.deadline);
    else if (stand != STAND_CAPTURING &&
             monitor_finish_wait(t, ref_decode(t, t->stack.frame->slots[0])))
        object_end_wait(t);
    plain_frames_finish_native(t, 0);
}

void library_resume_thread(Thread *t, intptr_t stand)
{
    thread_set_os_name(t, library_thread_name(t));
    finish_innermost(t, (Stand)stand);
    const Method *called = NULL;
    while (t->stack.frame < t->stack.frames_end) {
        HANDLE_SCOPE(t);
        uint64_t result = 0;
        called = plain_frames_run(t, &result);
        if (called == called->holder->initializer)
            class_finish_initializing(t, called->holder);
        else if (t->stack.frame < t->stack.frames_end)
            plain_frames_finish_native(t, ref_encode(t, invocation_finish(t, called, result)));
    }
    if (t->library.role == ROLE_RUN)
        library_detach_thread(t);
    else if (t->library.role == ROLE_NOTIFY)
        notifications_serve(t, clock_now());
    else
        launch_resume(t, called);
}

static void renew_own_handle(Thread *t)
{
    const Class *cls = loader_find_loaded(t, NULL, PROCESS_HANDLE_CLASS);
    if (!cls || !class_is_initialized(t, cls))
        return;
    int64_t pid = t->isolate->resources.pid.number;
    int64_t started_at = call_static(t, PROCESS_HANDLE_CLASS, "isAlive0", "(J)J", pid).j;
    Object *own = ref_decode(t, *(Ref *)native_static(t, cls, "current"));
    JDK_FIELD(own, int64_t, "pid") = pid;
    JDK_FIELD(own, int64_t, "startTime") = started_at;
}

void library_resume_isolate(Thread *t)
{
    renew_own_handle(t);
    gc_log_start(t);
    if (isolate_root(t, ROOT_PENDING_REFERENCES))
        library_references_pending(t, ~0U);
}
