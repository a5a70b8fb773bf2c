#include "runtime/rest.h"

#include <sys/param.h>
#include <sys/resource.h>

#include "os/clock.h"
#include "os/lock.h"
#include "os/rescue.h"
#include "runtime/isolate.h"
#include "runtime/threads/blocking.h"

#define BOUT_GAP_NS (120 * NS_PER_MS)
#define SHORT_BOUT_NS NS_PER_SECOND
#define LONGEST_INTERVAL_NS (330 * NS_PER_SECOND)
#define INTERVAL_SLACK_NS (2 * NS_PER_SECOND)
#define WORK_AFTER_INPUT_NS (2 * NS_PER_SECOND)
#define NOTING_PERIOD_NS (20 * NS_PER_MS)

enum {
    SHORT_BOUT_INPUTS = 24,
    ROUTINE_BOUTS = 4,
    INTERVAL_FACTOR = 4,
    LESSONS = 2,
    /* A health check of a real service first reads about 800 pages. Later a young collection or the
     * compiler may add 150 in one bout. */
    LESSON_FAULTS = 2048,
    ROUTINE_FAULTS = 384,
    /* The rest of a larger heap comes as it is needed, so that one request does not fill the page
     * cache. */
    READ_AHEAD_BYTES = 64 << 20,
};

static struct {
    _Atomic uint64_t hibernated;
    _Atomic uint64_t hibernations;
    _Atomic uint64_t wake_ns;
    _Atomic uint64_t wake_buckets[ATOLL_WAKE_BUCKETS];
} totals;

/* False if it was not hibernated. */
static bool mark_awake(Isolate *isolate, bool is_by_work)
{
    Rest *rest = &isolate->rest;
    lock_acquire(&rest->lock);
    bool was_hibernated = rest->is_hibernated;
    if (was_hibernated) {
        rest->was_woken_by_work = is_by_work;
        if (is_by_work &&
            clock_read(CLOCK_MONOTONIC_COARSE) - rest->inputs.last_at < WORK_AFTER_INPUT_NS)
            rest->inputs.short_bouts = 0; /* That input was no routine. */
        rest->is_hibernated = rest->inputs.counts_faults = false;
        rest->active_at = clock_now();
        rest->wakes++;
        totals.hibernated--;
    }
    lock_release(&rest->lock);
    if (was_hibernated)
        reaper_notify(isolate);
    return was_hibernated;
}

void rest_read_shelves(Isolate *isolate)
{
    ShelfUse use;
    for (uint32_t i = 0; shelves_get(isolate, i, &use); i++)
        if (use.bytes)
            shelf_wake(use.shelf);
}

void rest_read_ahead(Isolate *isolate)
{
    rest_read_shelves(isolate);
    paged_read_ahead(&isolate->rest.heap, 0, READ_AHEAD_BYTES);
    paged_read_around(&isolate->rest.heap);
    isolate->rest.cached_bytes = MIN(isolate->rest.heap.size, (size_t)READ_AHEAD_BYTES);
}

/* Touches the page that was asked for last. */
RACES static void await_disk(void *context)
{
    const Paged *heap = context;
    size_t size = MIN(heap->size, (size_t)READ_AHEAD_BYTES);
    if (size)
        (void)*(volatile const char *)&heap->start[size - 1];
}

static void count_wake(int64_t started_at)
{
    int64_t ns = clock_now() - started_at;
    unsigned bucket = 0;
    while (bucket < ATOLL_WAKE_BUCKETS - 1 && ns > (int64_t)ATOLL_FIRST_WAKE_BUCKET_NS << bucket)
        bucket++;
    totals.wake_buckets[bucket]++;
    totals.wake_ns += (uint64_t)ns;
}

static void wake(Thread *t, bool is_by_work)
{
    int64_t started_at = clock_now();
    if (!mark_awake(t->isolate, is_by_work))
        return;
    int saved = errno;
    blocking_begin(t);
    rest_read_ahead(t->isolate);
    rescue_attempt(await_disk, &t->isolate->rest.heap);
    count_wake(started_at);
    blocking_end(t);
    errno = saved;
}

void rest_wake(Isolate *isolate, bool is_by_work)
{
    int64_t started_at = clock_now();
    if (!mark_awake(isolate, is_by_work))
        return;
    rest_read_ahead(isolate);
    count_wake(started_at);
}

static void begin_bout(Inputs *inputs, int64_t now, bool is_hibernated)
{
    int64_t interval = now - inputs->bout_at;
    int64_t longest =
        inputs->short_bouts < 2
            ? LONGEST_INTERVAL_NS
            : MIN(INTERVAL_FACTOR * inputs->interval_ns + INTERVAL_SLACK_NS, LONGEST_INTERVAL_NS);
    bool goes_on = inputs->short_bouts && interval <= longest;
    inputs->short_bouts = goes_on ? MIN(inputs->short_bouts + 1, (uint32_t)ROUTINE_BOUTS) : 1;
    inputs->interval_ns = goes_on ? MAX(interval, inputs->interval_ns / 8 * 7) : 0;
    inputs->bout_at = now;
    inputs->count = inputs->faults = 0;
    inputs->counts_faults = is_hibernated;
    inputs->allowed_faults = inputs->lessons_left ? LESSON_FAULTS : ROUTINE_FAULTS;
    inputs->lessons_left -= is_hibernated && inputs->lessons_left;
}

/* Returns whether this input must wake the isolate. */
static bool count_input(Rest *rest)
{
    Inputs *inputs = &rest->inputs;
    int64_t now = clock_read(CLOCK_MONOTONIC_COARSE);
    if (inputs->count > SHORT_BOUT_INPUTS && now - inputs->last_at < NOTING_PERIOD_NS &&
        !rest->is_hibernated)
        return false;

    lock_acquire(&rest->lock);
    if (now - inputs->last_at > BOUT_GAP_NS)
        begin_bout(inputs, now, rest->is_hibernated);
    inputs->last_at = now;
    if (inputs->count > SHORT_BOUT_INPUTS || ++inputs->count > SHORT_BOUT_INPUTS ||
        now - inputs->bout_at > SHORT_BOUT_NS)
        inputs->short_bouts = 0;
    bool is_routine = inputs->short_bouts == ROUTINE_BOUTS;
    if (!is_routine)
        rest->active_at = clock_now();
    lock_release(&rest->lock);
    return !is_routine && rest->is_hibernated;
}

void rest_note_input(Thread *t)
{
    if (count_input(&t->isolate->rest))
        wake(t, false);
}

void rest_note_native_input(Isolate *isolate)
{
    if (count_input(&isolate->rest))
        rest_wake(isolate, false);
}

void rest_note_faults(Thread *t)
{
    Inputs *inputs = &t->isolate->rest.inputs;
    struct rusage usage;
    if (!inputs->counts_faults || getrusage(RUSAGE_THREAD, &usage) != 0)
        return;
    /* What the thread missed before this bout is no sign of anything. */
    int64_t now = clock_read(CLOCK_MONOTONIC_COARSE);
    bool is_in_bout =
        now - t->carrier.faults_noted_at < BOUT_GAP_NS && now - inputs->last_at < SHORT_BOUT_NS;
    uint32_t faults = (uint32_t)usage.ru_majflt - t->carrier.noted_faults;
    t->carrier.noted_faults += faults;
    t->carrier.faults_noted_at = now;
    if (is_in_bout && atomic_fetch_add(&inputs->faults, faults) + faults > inputs->allowed_faults)
        wake(t, true);
}

void rest_begin(Isolate *isolate, bool forgets_routine)
{
    Rest *rest = &isolate->rest;
    lock_acquire(&rest->lock);
    bool was_awake = !atomic_exchange(&rest->is_hibernated, true);
    rest->hibernations += was_awake;
    totals.hibernations += was_awake;
    totals.hibernated += was_awake;
    rest->inputs.lessons_left = LESSONS;
    rest->inputs.counts_faults = false;
    if (forgets_routine)
        rest->inputs.short_bouts = 0;
    lock_release(&rest->lock);
    reaper_notify(isolate);
}

void rest_end(Isolate *isolate)
{
    totals.hibernated -= atomic_exchange(&isolate->rest.is_hibernated, false);
}

void rest_count(AtollPaging *paging)
{
    paging->hibernated = totals.hibernated;
    paging->hibernations = totals.hibernations;
    paging->wake_ns = totals.wake_ns;
    for (size_t i = 0; i < ATOLL_WAKE_BUCKETS; i++)
        paging->wakes += paging->wake_buckets[i] = totals.wake_buckets[i];
}
