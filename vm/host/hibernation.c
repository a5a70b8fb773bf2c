#include "host/hibernation.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "gc/settling.h"
#include "host/snapshot/loaded.h"
#include "os/clock.h"
#include "os/lock.h"
#include "runtime/resources/budget.h"
#include "runtime/threads/stack_trim.h"
#include "runtime/threads/visitors.h"
#include "runtime/timing/sampler.h"
#include "runtime/timing/stacks.h"

/* A full collection may always take the first time. It may take the second if timers keep coming,
 * and the third if none is due meanwhile. */
#define UNNOTICED_PAUSE_NS (10 * NS_PER_MS)
#define TOLERATED_PAUSE_NS (150 * NS_PER_MS)
#define LONGEST_PAUSE_NS (2 * NS_PER_SECOND)
#define RESTORE_PATIENCE_NS (20 * NS_PER_MS)

enum {
    /* With less, a collection would copy more of the template's pages than it frees. */
    WORTHWHILE_BYTES = 384 << 10,
    GROWTH_DIVISOR = 8,
    SHARED_DIVISOR = 3,
    FIRST_UNCOUNTED_BYTES = 96 << 10,
};

static struct {
    pthread_mutex_t lock;
    uint64_t count;
    char last[sizeof((AtollPaging *)NULL)->last_failure];
} failures = {.lock = PTHREAD_MUTEX_INITIALIZER};

typedef struct {
    Isolate *isolate;
    Manner manner;
    bool is_for_sleep;
    int64_t active_at;  /* As it was when the step began. */
    size_t moved_bytes; /* 0 unless the heap is moving out. */
    StepOutcome outcome;
    Thread visitor;
} Step;

static int64_t time_to_next_timer(const Isolate *isolate)
{
    int64_t soonest = INT64_MAX;
    EACH_THREAD (thread, isolate) {
        int64_t deadline = thread->carrier.sleeps_until;
        soonest = deadline ? MIN(soonest, deadline) : soonest;
    }
    return soonest - clock_now();
}

static bool is_worthwhile(const Step *step, HeapFootprint heap)
{
    size_t gain = heap.young_bytes + (step->is_for_sleep ? heap.old_bytes : heap.promoted_bytes);
    return gain >= WORTHWHILE_BYTES || step->isolate->options->stress_hibernation ||
           (step->manner.is_full && heap.old_bytes >= WORTHWHILE_BYTES);
}

static void settle_paused(Thread *t, intptr_t argument)
{
    Step *step = (Step *)argument;
    Isolate *isolate = t->isolate;
    HeapFootprint heap = heap_footprint(isolate->heap);
    bool wants_full =
        step->manner.is_full || heap.promoted_bytes >= heap.old_bytes / GROWTH_DIVISOR;
    int64_t pause = wants_full && heap.full_pause_ns <= LONGEST_PAUSE_NS ? heap.full_pause_ns : -1;
    bool delays_timer = pause > UNNOTICED_PAUSE_NS && pause > time_to_next_timer(isolate);
    if (delays_timer && step->manner.may_delay) {
        safepoint_end(t);
        return;
    }
    sampler_note_all(isolate);
    stacks_settle(isolate);
    size_t uncounted = threads_trim_stacks(isolate);
    step->outcome = is_worthwhile(step, heap) ? STEP_DONE : STEP_NEEDLESS;
    if (step->outcome == STEP_DONE)
        heap_settle_and_resume(t, pause >= 0 && (!delays_timer || pause <= TOLERATED_PAUSE_NS),
                               step->is_for_sleep);
    else
        safepoint_end(t);
    isolate->rest.uncounted_bytes = uncounted;
}

static StepOutcome settle(Step *step)
{
    Isolate *isolate = step->isolate;
    step->outcome = STEP_PUT_OFF;
    int64_t deadline = clock_after(step->manner.patience_ns, 1);
    if (!threads_inspect(isolate, deadline, settle_paused, (intptr_t)step) ||
        step->outcome == STEP_PUT_OFF)
        return STEP_PUT_OFF;
    isolate->rest.uncounted_bytes +=
        native_memory_trim(isolate) + heap_measure_tables(isolate->heap);
    hibernation_measure(isolate);
    return step->outcome;
}

StepOutcome hibernation_settle(Isolate *isolate, Manner manner)
{
    return settle(&(Step){.isolate = isolate, .manner = manner});
}

static void resume_writers(void *context)
{
    Step *step = context;
    safepoint_end(&step->visitor);
    threads_leave(&step->visitor);
}

static bool stop_writers(void *context)
{
    Step *step = context;
    if (step->manner.may_delay && step->isolate->rest.active_at != step->active_at)
        return false;
    if (!threads_visit_paused(step->isolate, &step->visitor,
                              clock_after(step->manner.patience_ns, 1)))
        return false;
    /* A collection may have shrunk the heap, and what is committed of it. */
    bool is_as_large = heap_pageable_bytes(step->isolate->heap) >= step->moved_bytes;
    if (!is_as_large)
        resume_writers(step);
    return is_as_large;
}

/* In a file of its own, a restored copy's heap would share no page with the others any more. */
static bool is_mostly_shared(Isolate *isolate, size_t heap_bytes)
{
    if (!isolate->snapshot.status.is_restored || isolate->rest.heap.size)
        return false;
    size_t own = heap_measure_mapped(isolate->heap) + heap_footprint(isolate->heap).unpaged_bytes;
    return own + loaded_bytes_for_each_user(isolate->snapshot.origin) < heap_bytes / SHARED_DIVISOR;
}

StepOutcome hibernation_enter(Isolate *isolate, Manner manner)
{
    Step step = {.isolate = isolate,
                 .manner = manner,
                 .is_for_sleep = true,
                 .active_at = isolate->rest.active_at};
    StepOutcome outcome = settle(&step);
    if (outcome == STEP_PUT_OFF)
        return outcome;
    step.moved_bytes = heap_pageable_bytes(isolate->heap);
    int error = outcome == STEP_NEEDLESS || is_mostly_shared(isolate, step.moved_bytes)
                    ? 0
                    : paged_move_out(&isolate->rest.heap, step.moved_bytes,
                                     &(Writers){stop_writers, resume_writers, &step});
    if (error && !isolate->rest.is_hibernated)
        rest_read_ahead(isolate);
    heap_note_moved_out(isolate->heap);
    hibernation_measure(isolate);
    if (error == ECANCELED)
        return STEP_PUT_OFF;
    if (error) {
        hibernation_note_failure(error, isolate, step.moved_bytes);
        return STEP_FAILED;
    }
    return outcome;
}

void hibernation_restore(Isolate *isolate)
{
    Step step = {.isolate = isolate, .manner.patience_ns = RESTORE_PATIENCE_NS};
    paged_move_in(&isolate->rest.heap, &(Writers){stop_writers, resume_writers, &step});
    hibernation_measure(isolate);
}

void hibernation_measure(Isolate *isolate)
{
    if (isolate->rest.is_hibernated)
        paged_drop_cache(&isolate->rest.heap);
    isolate->rest.cached_bytes = heap_measure_mapped(isolate->heap);
}

uint64_t hibernation_resident_bytes(Isolate *isolate)
{
    const Rest *rest = &isolate->rest;
    HeapFootprint heap = heap_footprint(isolate->heap);
    size_t uncounted = rest->uncounted_bytes;
    lock_acquire(&isolate->threads.lock);
    size_t threads = isolate->threads.count;
    lock_release(&isolate->threads.lock);
    return heap.unpaged_bytes + rest->cached_bytes + heap.young_bytes +
           (uncounted ? uncounted : FIRST_UNCOUNTED_BYTES) + threads * THREAD_KERNEL_BYTES;
}

void hibernation_note_failure(int error, const Isolate *isolate, size_t bytes)
{
    const char *label = isolate ? isolate->options->spec.label : NULL;
    lock_acquire(&failures.lock);
    failures.count++;
    snprintf(failures.last, sizeof failures.last, "%s (for %zu MiB of %s%s)",
             page_file_describe(error), howmany(bytes, (size_t)1 << 20),
             label ? "isolate " : "classes or profiles", label ? label : "");
    lock_release(&failures.lock);
}

void hibernation_count(AtollPaging *paging)
{
    lock_acquire(&failures.lock);
    paging->failures = failures.count;
    memcpy(paging->last_failure, failures.last, sizeof failures.last);
    lock_release(&failures.lock);
}
