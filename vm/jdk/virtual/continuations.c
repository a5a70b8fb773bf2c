#include "jdk/virtual/continuations.h"

#include <string.h>

#include "gc/heap.h"
#include "jdk/leaves/leaves.h"
#include "jdk/native.h"
#include "jdk/shape.h"
#include "jdk/virtual/lobby.h"
#include "jdk/virtual/monitors.h"
#include "jdk/virtual/waits.h"
#include "os/lock.h"
#include "runtime/exception.h"
#include "runtime/frames.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/resources/mappings.h"

#define ILLEGAL_STATE_EXCEPTION "java/lang/IllegalStateException"

/* As Continuation.pinnedReason numbers them. */
typedef enum { NOT_PINNED, PINNED_CRITICAL = 2, PINNED_NATIVE, PINNED_MONITOR } Pinning;

Object *continuations_chunk(const Thread *t, const Object *continuation)
{
    return object_get_ref(t, continuation, jdk.continuation_chunk);
}

const Mount *continuations_find(const Thread *t, const Object *scope)
{
    const Mount *mount = t->stack.mount;
    while (mount &&
           object_get_ref(t, handle_get(mount->continuation), jdk.continuation_scope) != scope)
        mount = mount->outer;
    return mount;
}

bool continuations_is_entry_name(const Class *holder, const char *name)
{
    return native_class_is(holder, JDK_CONTINUATION) && strcmp(name, "enterSpecial") == 0;
}

bool continuations_prepare(Thread *t, bool keeps_innermost, Departure *departure)
{
    const Mount *mount = t->stack.mount;
    if (!handle_get(mount->chunk)) {
        handle_set(mount->chunk, heap_alloc(t, known.chunk));
        if (!handle_get(mount->chunk))
            return false;
        object_set_ref(t, handle_get(mount->continuation), jdk.continuation_chunk,
                       handle_get(mount->chunk));
    }
    waits_note_leaving(t, handle_get(mount->chunk));
    return continuation_prepare(t, keeps_innermost, departure);
}

static const Method *entry_method(const Thread *t)
{
    static const Method *_Atomic cached;
    if (!cached)
        cached = class_declared_method(class_identity(t->stack.frame->method->holder), "enter",
                                       "(L" JDK_CONTINUATION ";Z)V");
    return cached;
}

/* ---- Waits for the library's locks, of which the search for deadlocks must know ---- */

/* The ticket is null if it is not needed, or if the heap is full. */
static Handle ticket_for_blocker(Thread *t)
{
    Handle thread = t->stack.mount->virtual_thread;
    bool is_watched = thread.slot && isolate_is_hosted(t->isolate);
    Object *blocker = is_watched ? object_get_ref(t, handle_get(thread), jdk.thread_blocker) : NULL;
    if (!blocker || !object_is_instance(blocker, jdk.ownable_lock) ||
        !JDK_GET_REF(t, blocker, "exclusiveOwnerThread"))
        return handle_new(t, NULL);
    Handle ticket = handle_new(t, lobby_new_ticket(t, thread, handle_new(t, blocker)));
    exception_catch(t);
    return ticket;
}

static void set_parked(Thread *t, Object *chunk, Object *ticket, bool is_parked)
{
    object_set_ref(t, chunk, jdk.chunk_ticket, is_parked ? ticket : NULL);
    lock_acquire(&t->isolate->monitors.lock);
    if (is_parked)
        lobby_join(t, ticket, LINE_PARKED);
    else
        lobby_leave(t, ticket);
    lock_release(&t->isolate->monitors.lock);
}

/* ---- Entering and yielding ---- */

static void enter_special(Thread *t, Handle continuation, bool has_started, bool is_virtual)
{
    Mount mount = {.continuation = continuation,
                   .chunk = handle_new(t, continuations_chunk(t, handle_get(continuation)))};
    if (is_virtual)
        mount.virtual_thread = handle_new(t, ref_decode(t, t->current));
    if (!has_started) {
        continuation_start(t, &mount, entry_method(t),
                           (Value[]){{.l = handle_get(continuation)}, {.i = false}});
        return;
    }
    waits_note_return(t, &mount);
    Object *ticket = object_get_ref(t, handle_get(mount.chunk), jdk.chunk_ticket);
    if (ticket && ticket_line(t, ticket) != LINE_PARKED) {
        monitors_resume(t, &mount);
        return;
    }
    if (ticket)
        set_parked(t, handle_get(mount.chunk), ticket, false);
    continuation_resume(t, &mount, (CallEnd){NOT_PINNED, 'I'}, NULL);
}

static Pinning pinning_of(const Thread *t, const Mount *last)
{
    uint32_t lock_count = t->stack.lock_count;
    for (const Mount *each = t->stack.mount; each != last->outer; each = each->outer) {
        if (each->pins)
            return PINNED_CRITICAL;
        if (lock_count && !library_monitors_unmount())
            return PINNED_MONITOR;
        lock_count = each->outer_lock_count;
    }
    return continuation_has_c_frames(t, last) ? PINNED_NATIVE : NOT_PINNED;
}

static int32_t do_yield(Thread *t)
{
    if (!t->stack.mount) {
        exception_throw(t, ILLEGAL_STATE_EXCEPTION, "no continuation is mounted");
        return 0;
    }
    Pinning pinning = pinning_of(t, t->stack.mount);
    if (pinning != NOT_PINNED)
        return pinning;
    if (!mappings_deliver_fault(t)) /* It would stay with the carrier. */
        return 0;
    Handle ticket = ticket_for_blocker(t);
    Departure departure;
    if (exception_pending(t) || !continuations_prepare(t, false, &departure))
        return 0;
    if (handle_get(ticket))
        set_parked(t, handle_get(t->stack.mount->chunk), handle_get(ticket), true);
    continuation_leave(t, &departure);
    return NOT_PINNED;
}

static int32_t is_pinned(Thread *t, Handle scope)
{
    const Mount *mount = continuations_find(t, handle_get(scope));
    return (int32_t)(mount ? pinning_of(t, mount) : NOT_PINNED);
}

static int64_t pin(Thread *t)
{
    if (t->stack.mount)
        t->stack.mount->pins++;
    return 0;
}

static int64_t try_unpin(Thread *t)
{
    if (t->stack.mount && !t->stack.mount->pins)
        return LEAF_DECLINED;
    if (t->stack.mount)
        t->stack.mount->pins--;
    return 0;
}

static void unpin(Thread *t)
{
    if (try_unpin(t) == LEAF_DECLINED)
        exception_throw(t, ILLEGAL_STATE_EXCEPTION, "not pinned");
}

static void note_virtual_threads(Thread *t)
{
    t->isolate->library.has_virtual_threads = true;
    monitors_check_states(t, class_identity(t->stack.frame->method->holder));
}

static bool is_supported(void)
{
    return true;
}

/* ---- What a thread keeps for the library. These, and pin, are only leaves. ---- */

static int64_t current_carrier(Thread *t)
{
    return ref_encode(t, t->object);
}

static int64_t set_current(Thread *t, UNUSED Ref carrier, Ref thread)
{
    return t->current = thread;
}

static int64_t scoped_values(Thread *t)
{
    return t->scoped_values;
}

static int64_t set_scoped_values(Thread *t, Ref cache)
{
    return t->scoped_values = cache;
}

static const LeafMethod thread_leaves[] = {
    LEAF("currentCarrierThread()L" JDK_THREAD ";", current_carrier, LEAF_TOTAL),
    LEAF("setCurrentThread(L" JDK_THREAD ";)V", set_current, LEAF_TOTAL),
    LEAF("scopedValueCache()[L" JDK_OBJECT ";", scoped_values, LEAF_TOTAL),
    LEAF("setScopedValueCache([L" JDK_OBJECT ";)V", set_scoped_values, LEAF_TOTAL),
};

static const LeafMethod pin_leaves[] = {
    LEAF("pin()V", pin, LEAF_TOTAL),
    LEAF("unpin()V", try_unpin, LEAF_READS),
};

const LeafClass continuation_leaves[] = {
    LEAF_CLASS(JDK_THREAD, thread_leaves, NULL),
    LEAF_CLASS(JDK_CONTINUATION, pin_leaves, NULL),
    {0},
};

static const Native natives[] = {
    NATIVE_NOTHING("registerNatives()V"),
    NATIVE("enterSpecial(LZZ)V", enter_special),
    NATIVE("doYield()I", do_yield),
    NATIVE("isPinned0(L)I", is_pinned),
    NATIVE("unpin()V", unpin),
};

static const Native support_natives[] = {
    NATIVE("isSupported0()Z", is_supported),
};

/* All but the first tell the debugger and the flight recorder. */
static const Native event_natives[] = {
    NATIVE("registerNatives()V", note_virtual_threads),
    NATIVE_NOTHING("notifyJvmtiStart()V"),
    NATIVE_NOTHING("notifyJvmtiEnd()V"),
    NATIVE_NOTHING("notifyJvmtiMount(Z)V"),
    NATIVE_NOTHING("notifyJvmtiUnmount(Z)V"),
    NATIVE_NOTHING("notifyJvmtiHideFrames(Z)V"),
    NATIVE_NOTHING("notifyJvmtiDisableSuspend(Z)V"),
    NATIVE_NOTHING("postPinnedEvent(L)V"),
};

const NativeClass continuation_natives[] = {
    NATIVE_CLASS(JDK_CONTINUATION, natives),
    NATIVE_CLASS("jdk/internal/vm/ContinuationSupport", support_natives),
    NATIVE_CLASS(JDK_VIRTUAL_THREAD, event_natives),
    {0},
};
