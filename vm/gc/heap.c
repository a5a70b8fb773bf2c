/* Allocation's slow path, and the policy for when to collect and how large eden is. */
#include <string.h>
#include <sys/mman.h>

#include "gc/collectors.h"
#include "gc/commit.h"
#include "gc/grant.h"
#include "os/clock.h"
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
    MIN_FULL_THRESHOLD = 16 * 1024 * 1024,
    FORCED_FULL_PERIOD = 256,
    /* Eden doubles while collecting takes more than this part of the time. */
    TOLERATED_PAUSE_SHARE = 100,
    /* Eden shrinks when copying its survivors makes a pause longer than this. */
    PAUSE_GOAL_NS = 4 * NS_PER_MS,
    FEW_SURVIVORS_BYTES = 512 * 1024,
    MIN_EDEN_BYTES = 1024 * 1024,
    HUGE_PAGES_FROM_BYTES = 16 * 1024 * 1024,
};

typedef enum { COLLECT_YOUNG, COLLECT_FULL, COLLECT_ALL_SOFT } Effort;

/* The functions from here to heap_usage need the heap's lock, or the isolate paused. */

static size_t used_bytes(const Heap *heap)
{
    return region_used(heap->image) + region_used(heap->old) + region_used(heap->survivors) +
           region_used(heap->eden);
}

/* What only a full collection can free: old objects, and the metadata of classes. */
static size_t tenured_bytes(const Heap *heap)
{
    return region_used(heap->old) + heap->isolate->classes.metaspace_bytes;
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
    pthread_mutex_lock(&heap->lock);
    HeapUsage usage = heap->totals;
    usage.max_bytes = heap->limit;
    usage.used_bytes = min_size(used_bytes(heap), heap->limit);
    usage.young_used_bytes = region_used(heap->survivors) + region_used(heap->eden);
    size_t spare = heap->eden_size - min_size(region_used(heap->eden), heap->eden_size);
    usage.committed_bytes = min_size(usage.used_bytes + spare, heap->limit);
    usage.young_committed_bytes = usage.young_used_bytes + usage.committed_bytes - usage.used_bytes;
    pthread_mutex_unlock(&heap->lock);
    return usage;
}

static void size_eden(Heap *heap, size_t copied, int64_t pause, int64_t period)
{
    size_t size = heap->eden_size;
    bool is_busy = copied > FEW_SURVIVORS_BYTES;
    if (is_busy && pause > PAUSE_GOAL_NS)
        size = align_up(size * PAUSE_GOAL_NS / (size_t)pause, MIN_EDEN_BYTES);
    else if (pause * TOLERATED_PAUSE_SHARE > period)
        size += is_busy && 2 * pause > PAUSE_GOAL_NS ? size / 8 : size;
    heap->eden_size = min_size(size, heap->eden_capacity);
}

/* Huge pages cost a small heap memory and a mapping, but save a large heap most of its page
 * faults. */
static void consider_huge_pages(Heap *heap)
{
    if (heap->has_huge_pages || region_used(heap->old) + heap->eden_size < HUGE_PAGES_FROM_BYTES ||
        !grant_allows_huge_pages(heap))
        return;
    heap->has_huge_pages = true;
    madvise(heap->old.start, (size_t)((char *)heap->cards - heap->old.start), MADV_HUGEPAGE);
}

static void tune(Heap *heap, bool is_full, size_t copied, int64_t start, int64_t end)
{
    if (is_full) {
        size_t twice = 2 * tenured_bytes(heap);
        heap->full_threshold = twice > MIN_FULL_THRESHOLD ? twice : MIN_FULL_THRESHOLD;
        commit_trim(heap);
        heap->totals.full_collections++;
        heap->totals.full_pause_ns += (uint64_t)(end - start);
    } else {
        size_eden(heap, copied, end - start, end - heap->collected_at);
        heap->totals.young_collections++;
        heap->totals.young_pause_ns += (uint64_t)(end - start);
    }
    consider_huge_pages(heap);
    heap->expected_copy = !is_full && heap->has_huge_pages ? 2 * copied : 0;
    heap->collected_at = end;
    heap->epoch++;
}

static void discard_nursery(Heap *heap)
{
    heap_discard(heap->young_start, (size_t)(heap->eden_clean - heap->young_start));
    heap->eden_clean = heap->eden.start;
}

/* A full collection also returns the young regions' pages to the system, if the collection was
 * explicitly requested or the process is short of memory. */
static CollectionOutcome collect_paused(Heap *heap, Effort effort, bool is_requested)
{
    const Options *options = heap->isolate->options;
    int64_t start = clock_now();
    CollectionRecord record = {
        .was_requested = is_requested, .started_at = start, .before = history_now(heap)};
    EACH_THREAD (thread, heap->isolate)
        thread->carrier.alloc_top = thread->carrier.alloc_end = NULL;
    if (options->verify_heap)
        heap_check(heap);

    CollectionOutcome outcome = effort == COLLECT_YOUNG  ? scavenge(heap)
                                : effort == COLLECT_FULL ? compact(heap, SOFT_CLEAR_STALE)
                                                         : compact(heap, SOFT_CLEAR);
    if (options->stress_collector || options->collect_every)
        memset(heap->eden.start, 0xdb, region_used(heap->eden)); /* Stale pointers fail fast. */

    bool trims = effort != COLLECT_YOUNG && (is_requested || budget_is_near());
    if (trims)
        discard_nursery(heap);

    pthread_mutex_lock(&heap->lock);
    size_t copied =
        region_used(outcome.survivors) + region_used(outcome.old) - region_used(heap->old);
    heap->old = outcome.old;
    heap->survivors = outcome.survivors;
    heap->eden.top = heap->eden.start;
    tune(heap, effort != COLLECT_YOUNG, copied, start, clock_now());
    if (effort != COLLECT_YOUNG)
        grant_narrow(heap, used_bytes(heap));
    pthread_mutex_unlock(&heap->lock);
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
        is_skipped ? (CollectionOutcome){0} : collect_paused(heap, COLLECT_FULL, true);
    result.after_bytes = used_bytes(heap);
    result.classes_unloaded = outcome.classes_unloaded;
    resume(t, outcome.pending_strengths);
    result.pause_ns = (uint64_t)(clock_now() - start);
    return result;
}

void heap_collect(Thread *t)
{
    safepoint_begin(t);
    heap_collect_and_resume(t);
}

void heap_visit_live_and_resume(Thread *t, LiveVisitor *visit, void *context)
{
    Heap *heap = t->isolate->heap;
    CollectionOutcome outcome = collect_paused(heap, COLLECT_FULL, true);
    const Region regions[] = {heap->image, heap->old};
    for (size_t i = 0; i < COUNT_OF(regions); i++)
        for (char *at = regions[i].start; at < regions[i].top; at += heap_object_size((Object *)at))
            visit(context, (Object *)at);
    resume(t, outcome.pending_strengths);
}

void heap_visit_live(Thread *t, LiveVisitor *visit, void *context)
{
    safepoint_begin(t);
    heap_visit_live_and_resume(t, visit, context);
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
    if (!after_collection && tenured_bytes(heap) + request->size > heap->full_threshold)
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
    pthread_mutex_lock(&heap->lock);
    request->epoch = heap->epoch;
    size_t room = room_under_limit(heap, t);
    if (request->size + margin > room)
        request->refuser = BY_LIMIT;
    else if (!t->in_error &&
             !grant_covers(heap, used_bytes(heap) + request->size, after_collection))
        request->refuser = BY_BUDGET;
    else if (!commit_for(t, request, margin > 0))
        request->refuser = BY_SYSTEM;
    else if (request->is_old)
        take_old(heap, request, after_collection);
    else
        take_young(heap, request, room);
    pthread_mutex_unlock(&heap->lock);
    return request->memory != NULL;
}

static Effort first_effort(const Heap *heap, const Request *request)
{
    const Options *options = heap->isolate->options;
    uint64_t turn = heap->epoch + 1;
    bool forced =
        options->collect_every && (turn % FORCED_FULL_PERIOD == 0 || !(turn & (turn - 1)));
    size_t old = tenured_bytes(heap) + (request->is_old ? request->size : 0);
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
    safepoint_begin(t);
    if (heap->epoch == request->epoch || !try_take(t, request, margin, false)) {
        for (Effort effort = first_effort(heap, request);
             effort <= COLLECT_ALL_SOFT && !must_die(t); effort++) {
            pending |= collect_paused(heap, effort, false).pending_strengths;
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
