#include "runtime/threads/roster.h"

#include "base/hash.h"
#include "gc/reservation.h"
#include "os/futex.h"
#include "runtime/isolate.h"
#include "runtime/resources/rations.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/stack_meter.h"
#include "runtime/timing/sampler.h"
#include "runtime/variants.h"

bool roster_is_open(const Isolate *isolate)
{
    return isolate->life.is_booted && !isolate->life.is_dying;
}

void roster_add(Isolate *isolate, Thread *thread)
{
    int64_t now = clock_now();
    thread->isolate = isolate;
    while (!thread->serial)
        thread->serial = ++isolate->threads.next_serial;
    thread->hash_seed = hash_bytes(thread->serial, (const char *)&now, sizeof now) | 1;
    thread->carrier.is_safe = true;
    thread->carrier.attention |= (isolate->pause.holder ? ATTENTION_PAUSE : 0) |
                                 (isolate->life.is_dying ? ATTENTION_DIE : 0);
    thread->library.awaited_socket = -1;
    if (isolate_has_diverged(isolate))
        stack_meter_divert(thread);
    sampler_admit(thread, now);
    /* The first thread makes the heap before any other can join, and none joins a dead isolate. So
     * the pointer needs no lock here. */
    if (isolate->heap)
        heap_attach(isolate->heap, thread);
    thread->listing.next = isolate->threads.first;
    if (thread->listing.next)
        thread->listing.next->listing.previous = thread;
    isolate->threads.first = thread;
    if (thread->listing.is_visitor)
        return;
    isolate->threads.non_daemon_count += !thread->listing.is_daemon;
    rations_count_threads(isolate->threads.count, isolate->threads.count + 1);
    if (++isolate->threads.count > isolate->threads.peak_count)
        isolate->threads.peak_count = isolate->threads.count;
}

void roster_remove(Thread *thread)
{
    Isolate *isolate = thread->isolate;
    if (thread->listing.previous)
        thread->listing.previous->listing.next = thread->listing.next;
    else
        isolate->threads.first = thread->listing.next;
    if (thread->listing.next)
        thread->listing.next->listing.previous = thread->listing.previous;
    if (thread->object && !isolate->life.is_lost)
        threads_bind(thread->object, NULL);
    if (isolate->pause.holder)
        futex_advance(&isolate->pause.safe_epoch);
    if (thread->listing.is_visitor)
        return;
    sampler_dismiss(thread);
    rations_count_threads(isolate->threads.count, isolate->threads.count - 1);
    isolate->threads.count--;
    isolate->threads.ended_allocated_bytes += thread->carrier.allocated_bytes;
    isolate->threads.non_daemon_count -= !thread->listing.is_daemon;
    if (isolate->threads.exit_waiter && isolate->threads.non_daemon_count == 1)
        thread_wake(isolate->threads.exit_waiter);
}
