/* Allocation's slow path, and the collections that it and others ask for. */
#include <string.h>

#include "gc/collectors.h"
#include "gc/commit.h"
#include "gc/grant.h"
#include "gc/proportions.h"
#include "gc/settling.h"
#include "gc/survey.h"
#include "os/clock.h"
#include "os/lock.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/resources/notices.h"
#include "runtime/resources/shortage.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/safepoint.h"

enum {
    BUFFER_BYTES = 16 * 1024,
    LARGE_OBJECT_BYTES = 256 * 1024,
    ERROR_RESERVE_BYTES = 128 * 1024, /* Past the limit, for an OutOfMemoryError and its trace. */
    FORCED_FULL_PERIOD = 256,
    ANNOUNCED_BYTES = 8 * 1024 * 1024,
};

typedef enum { COLLECT_YOUNG, COLLECT_FULL, COLLECT_ALL_SOFT } Effort;

/* The functions from here to heap_usage need the heap's lock, or the isolate paused. */

static size_t used_bytes(const Heap *heap)
{
    return region_used(heap->image) + region_used(heap->old) + region_used(heap->survivors) +
           region_used(heap->eden);
}

/* Without what lies in a file, which the kernel can take back. */
static size_t anonymous_bytes(const Heap *heap)
{
    return used_bytes(heap) - region_used(heap->old) + heap_unpaged_old_bytes(heap);
}

static size_t room_under_limit(const Heap *heap, const Thread *t)
{
    size_t limit = heap->limit + (t->in_error ? ERROR_RESERVE_BYTES : 0);
    size_t used = used_bytes(heap);
    return used < limit ? limit - used : 0;
}

static size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

HeapUsage heap_usage(Heap *heap)
{
    lock_acquire(&heap->lock);
    HeapUsage usage = heap->totals;
    usage.max_bytes = heap->limit;
    usage.used_bytes = min_size(used_bytes(heap), heap->limit);
    usage.young_used_bytes = region_used(heap->survivors) + region_used(heap->eden);
    size_t spare = heap->eden_size - min_size(region_used(heap->eden), heap->eden_size);
    usage.committed_bytes = min_size(usage.used_bytes + spare, heap->limit);
    usage.young_committed_bytes = usage.young_used_bytes + usage.committed_bytes - usage.used_bytes;
    lock_release(&heap->lock);
    return usage;
}

static void tune(Heap *heap, bool is_full, size_t copied, int64_t start, int64_t end)
{
    if (is_full) {
        proportions_after_full(heap, end - heap->collected_at);
        heap->last_full_pause_ns = end - start;
        heap->totals.full_collections++;
        heap->totals.full_pause_ns += (uint64_t)(end - start);
    } else {
        proportions_after_young(heap, copied, end - start, end - heap->collected_at);
        heap->totals.young_collections++;
        heap->totals.young_pause_ns += (uint64_t)(end - start);
    }
    heap->collected_at = end;
    heap->epoch++;
}

/* A full collection touches every page, so it ends any sleep but the one that it prepares. */
static void read_ahead(Heap *heap, CollectionCause cause)
{
    Isolate *isolate = heap->isolate;
    if (cause != CAUSE_IDLENESS)
        rest_wake(isolate, !isolate->pause.holder->listing.is_visitor);
    rest_read_shelves(isolate);
    paged_read_ahead(&isolate->rest.heap, 0, isolate->rest.heap.size);
}

/* A full collection also returns the young regions' pages to the system, if the collection was
 * explicitly requested or the process is short of memory. */
static CollectionOutcome collect_paused(Heap *heap, Effort effort, CollectionCause cause)
{
    const Options *options = heap->isolate->options;
    int64_t start = clock_now();
    CollectionRecord record = {.cause = cause, .started_at = start, .before = history_now(heap)};
    EACH_THREAD (thread, heap->isolate)
        thread->carrier.alloc_top = thread->carrier.alloc_end = NULL;
    if (effort != COLLECT_YOUNG)
        read_ahead(heap, cause);
    if (options->verify_heap)
        heap_check(heap);

    CollectionOutcome outcome = effort == COLLECT_YOUNG  ? scavenge(heap, cause == CAUSE_IDLENESS)
                                : effort == COLLECT_FULL ? compact(heap, SOFT_CLEAR_STALE)
                                                         : compact(heap, SOFT_CLEAR);
    if (options->stress_collector || options->collect_every)
        memset(heap->eden.start, 0xdb, region_used(heap->eden)); /* Stale pointers fail fast. */

    bool trims = effort != COLLECT_YOUNG && (cause == CAUSE_REQUEST || budget_is_near());
    if (trims)
        proportions_discard_nursery(heap);

    lock_acquire(&heap->lock);
    size_t copied =
        region_used(outcome.survivors) + region_used(outcome.old) - region_used(heap->old);
    heap->old = outcome.old;
    heap->survivors = outcome.survivors;
    heap->eden.top = heap->eden.start;
    tune(heap, effort != COLLECT_YOUNG, copied, start, clock_now());
    if (effort != COLLECT_YOUNG)
        grant_narrow(heap, anonymous_bytes(heap));
    lock_release(&heap->lock);
    history_add(heap, effort != COLLECT_YOUNG, record);

    if (options->verify_heap)
        heap_check(heap);
    return outcome;
}

static void resume(Thread *t, unsigned pending_strengths)
{
    safepoint_end(t);
    if (pending_strengths)
        library_references_pending(t, pending_strengths);
}

/* A collection cannot be cut short, so an isolate that is being killed begins none. */
static bool must_die(const Thread *t)
{
    return t->carrier.attention & ATTENTION_DIE;
}

Collection heap_collect_and_resume(Thread *t)
{
    Heap *heap = t->isolate->heap;
    int64_t start = clock_now();
    Collection result = {.before_bytes = used_bytes(heap)};
    bool is_skipped =
        must_die(t) && !isolate_is_template(t->isolate); /* A template's image must be compact. */
    CollectionOutcome outcome =
        is_skipped ? (CollectionOutcome){0} : collect_paused(heap, COLLECT_FULL, CAUSE_REQUEST);
    result.after_bytes = used_bytes(heap);
    result.classes_unloaded = outcome.classes_unloaded;
    resume(t, outcome.pending_strengths);
    result.pause_ns = (uint64_t)(clock_now() - start);
    return result;
}

void heap_settle_and_resume(Thread *t, bool is_full, bool is_for_sleep)
{
    Heap *heap = t->isolate->heap;
    Effort effort = is_full ? COLLECT_FULL : COLLECT_YOUNG;
    unsigned pending = collect_paused(heap, effort, CAUSE_IDLENESS).pending_strengths;
    lock_acquire(&heap->lock);
    proportions_settle(heap, is_for_sleep);
    grant_narrow(heap, anonymous_bytes(heap));
    lock_release(&heap->lock);
    resume(t, pending);
}

void heap_note_restored(Heap *heap)
{
    lock_acquire(&heap->lock);
    proportions_after_full(heap, INT64_MAX);
    lock_release(&heap->lock);
}

void heap_note_moved_out(Heap *heap)
{
    lock_acquire(&heap->lock);
    grant_narrow(heap, anonymous_bytes(heap));
    lock_release(&heap->lock);
}

bool heap_may_move_in(Heap *heap)
{
    lock_acquire(&heap->lock);
    bool is_covered = grant_covers(heap, used_bytes(heap), false);
    lock_release(&heap->lock);
    return is_covered;
}

/* A full collection may copy every page that lies in a file, and cannot be refused. So the budget
 * is told first, and others make room if that is needed. The grant is narrowed again afterwards. */
static void announce_copies(Thread *t)
{
    Heap *heap = t->isolate->heap;
    if (heap_paged_end(heap) - heap->image.start < ANNOUNCED_BYTES || t->in_error)
        return;
    lock_acquire(&heap->lock);
    grant_anyway(heap, used_bytes(heap));
    lock_release(&heap->lock);
    if (budget_is_near())
        shortage_await_relief(t);
}

void heap_collect(Thread *t)
{
    announce_copies(t);
    safepoint_begin(t);
    heap_collect_and_resume(t);
}

void survey_and_resume(Thread *t, bool collects, SurveyBody *body, void *context)
{
    Heap *heap = t->isolate->heap;
    unsigned pending = 0;
    t->isolate->pause.is_survey = true;
    if (collects)
        pending = collect_paused(heap, COLLECT_FULL, CAUSE_REQUEST).pending_strengths;
    else
        read_ahead(heap, CAUSE_REQUEST);
    body(t, context);
    resume(t, pending);
}

typedef enum { BY_LIMIT, BY_BUDGET, BY_SYSTEM } Refuser;

typedef struct {
    size_t size;
    bool is_old;
    char *memory;
    size_t taken;    /* The bytes past size become the thread's allocation buffer. */
    size_t dirty;    /* How many bytes at the start of memory must be zeroed. */
    uint64_t epoch;  /* The heap's epoch at the last attempt. */
    Refuser refuser; /* What refused the last attempt. */
    /* Where the next young collection will copy to. Faulting in a huge page can take longer than a
     * whole pause, so the thread whose allocation passes the middle of eden faults these regions in
     * beforehand, while the other threads run. */
    Region to_populate[2];
} Request;

static void plan_population(Heap *heap, Request *request)
{
    size_t old = min_size(heap->expected_copy, heap->eden_size);
    size_t young = min_size(heap->expected_copy, heap_survivor_room(heap));
    request->to_populate[0] = (Region){heap->old.top, heap->old.top + old};
    request->to_populate[1] = (Region){heap->spare_survivors, heap->spare_survivors + young};
    heap->expected_copy = 0;
}

static void take_old(Heap *heap, Request *request, bool after_collection)
{
    if (!after_collection && proportions_tenured_bytes(heap) + request->size > heap->full_threshold)
        return;
    request->memory = heap->old.top;
    request->taken = request->size;
    heap->old.top += request->size;
    heap_note_start(heap, request->memory, request->size);
}

static void take_young(Heap *heap, Request *request, size_t room)
{
    const Options *options = heap->isolate->options;
    size_t used = region_used(heap->eden);
    size_t budget = options->collect_every ? min_size(options->collect_every, heap->eden_size)
                                           : heap->eden_size;
    if (used && used + request->size > budget)
        return;
    size_t wanted = options->stress_collector ? 0 : min_size(BUFFER_BYTES, room & ~(size_t)7);
    wanted = min_size(wanted, (heap->eden_capacity - used) & ~(size_t)7);
    request->taken = request->size > wanted ? request->size : wanted;
    request->memory = heap->eden.top;
    request->dirty = min_size(request->taken, (size_t)(heap->eden_clean - heap->eden.top));
    heap->eden.top += request->taken;
    if (heap->eden_clean < heap->eden.top)
        heap->eden_clean = heap->eden.top;
    if (heap->expected_copy && used > budget / 2)
        plan_population(heap, request);
}

/* Commits memory for the request. Like the heap's limit, it keeps ERROR_RESERVE_BYTES back for an
 * OutOfMemoryError. With needs_margin, it also commits a margin in proportion to the bytes in
 * use. */
static bool commit_for(const Thread *t, const Request *request, bool needs_margin)
{
    Heap *heap = t->isolate->heap;
    size_t most = request->size > BUFFER_BYTES ? request->size : BUFFER_BYTES;
    size_t used = used_bytes(heap) - region_used(heap->image);
    size_t reserve = t->in_error ? 0 : ERROR_RESERVE_BYTES;
    size_t in_eden = request->is_old ? 0 : region_used(heap->eden) + most + reserve;
    size_t all = used + most + reserve + (needs_margin ? used / 32 : 0);
    return commit_objects(heap, all, in_eden);
}

static bool try_take(Thread *t, Request *request, size_t margin, bool after_collection)
{
    Heap *heap = t->isolate->heap;
    lock_acquire(&heap->lock);
    request->epoch = heap->epoch;
    size_t room = room_under_limit(heap, t);
    if (request->size + margin > room)
        request->refuser = BY_LIMIT;
    else if (!t->in_error &&
             !grant_covers(heap, anonymous_bytes(heap) + request->size, after_collection))
        request->refuser = BY_BUDGET;
    else if (!commit_for(t, request, margin > 0))
        request->refuser = BY_SYSTEM;
    else if (request->is_old)
        take_old(heap, request, after_collection);
    else
        take_young(heap, request, room);
    lock_release(&heap->lock);
    return request->memory != NULL;
}

static Effort first_effort(const Heap *heap, const Request *request)
{
    const Options *options = heap->isolate->options;
    uint64_t turn = heap->epoch + 1;
    bool forced =
        options->collect_every && (turn % FORCED_FULL_PERIOD == 0 || !(turn & (turn - 1)));
    size_t old = proportions_tenured_bytes(heap) + (request->is_old ? request->size : 0);
    return options->stress_collector || forced || old > heap->full_threshold ? COLLECT_FULL
                                                                             : COLLECT_YOUNG;
}

/* Collects with more and more effort, and takes the memory before other threads can. A collection
 * must leave a margin, or a heap that is all but full would do nothing but collect. */
static void collect_and_take(Thread *t, Request *request)
{
    Heap *heap = t->isolate->heap;
    size_t margin = t->in_error ? 0 : heap->limit / 128;
    unsigned pending = 0;
    lock_acquire(&heap->lock);
    bool is_full_due = first_effort(heap, request) != COLLECT_YOUNG;
    lock_release(&heap->lock);
    if (is_full_due)
        announce_copies(t);
    safepoint_begin(t);
    if (heap->epoch == request->epoch || !try_take(t, request, margin, false)) {
        for (Effort effort = first_effort(heap, request);
             effort <= COLLECT_ALL_SOFT && !must_die(t); effort++) {
            pending |= collect_paused(heap, effort, CAUSE_ALLOCATION).pending_strengths;
            if (try_take(t, request, effort == COLLECT_YOUNG ? 4 * margin : margin, true))
                break;
        }
    }
    resume(t, pending);
}

static void throw_refusal(Thread *t, Refuser refuser)
{
    if (must_die(t)) {
        exception_raise_death(t);
        return;
    }
    if (refuser == BY_SYSTEM)
        commit_note_refusal(t->isolate->heap);
    else if (refuser == BY_BUDGET)
        budget_report_refusal(t->isolate);
    else
        notice_met(t->isolate, MET_HEAP, NULL);
    exception_throw_out_of_memory(t, "Java heap space");
}

static Object *allocate(Thread *t, uint32_t class_id, size_t size, bool is_old)
{
    Heap *heap = t->isolate->heap;
    Request request = {.size = size, .is_old = is_old, .epoch = heap->epoch};
    if (t->isolate->options->stress_collector || !try_take(t, &request, 0, false))
        collect_and_take(t, &request);
    if (!request.memory && request.refuser == BY_BUDGET && !must_die(t) &&
        shortage_await_relief(t) && !try_take(t, &request, 0, true))
        collect_and_take(t, &request);
    if (!request.memory) {
        throw_refusal(t, request.refuser);
        return NULL;
    }
    t->carrier.allocated_bytes += request.taken;
    memset(request.memory, 0, request.dirty);
    for (size_t i = 0; i < COUNT_OF(request.to_populate); i++)
        heap_populate(request.to_populate[i]);
    if (request.taken > size) {
        t->carrier.alloc_top = request.memory + size;
        t->carrier.alloc_end = request.memory + request.taken;
    }
    Object *object = (Object *)request.memory;
    object->class_id = class_id;
    return object;
}

Object *heap_alloc_slow(Thread *t, uint32_t class_id, size_t size)
{
    return allocate(t, class_id, size, size >= LARGE_OBJECT_BYTES);
}

Object *heap_alloc_old(Thread *t, uint32_t class_id, size_t size)
{
    return allocate(t, class_id, size, true);
}

Ref heap_image_end(const Thread *t)
{
    const Heap *heap = t->isolate->heap;
    return heap_ref_to(heap, heap->image.top);
}
