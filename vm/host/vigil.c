#include "host/vigil.h"

#include <sys/param.h>

#include "gc/settling.h"
#include "host/shelving.h"
#include "os/clock.h"
#include "runtime/threads/scheduler.h"

#define QUICK_LOOK_NS (250 * NS_PER_MS)
#define SLOW_LOOK_NS NS_PER_SECOND
#define MOMENT_CPU_NS (100 * NS_PER_MS) /* What an idle isolate may use beyond its share. */
#define CALM_NS (2 * NS_PER_SECOND)     /* From the end of a burst until it is settled. */
#define RESTORE_AFTER_NS (10 * NS_PER_SECOND)
#define FIRST_RETRY_NS (2 * NS_PER_SECOND) /* It doubles with each failure in a row. */
#define LEAST_IDLE_NS NS_PER_SECOND        /* When memory is short. */
#define ROUTINE_KNOWN_NS (30 * NS_PER_SECOND)
#define LONGEST_MEASURE_GAP_NS (60 * NS_PER_SECOND)
#define PATIENCE_NS (50 * NS_PER_MS)
#define STRESS_GAP_NS (2 * NS_PER_MS)

enum {
    IDLE_CPU_DIVISOR = 100,
    BURST_CPU_DIVISOR = 10,
    MAX_DELAYS = 8,
    MAX_BACKOFF = 5,
    MAX_FAILURES = 5,
    SHORT_SLEEP_FACTOR = 2,
    LONG_SLEEP_FACTOR = 8,
    FULL_COLLECTION_SHARE = 100, /* Unless the heap has grown, they take at most 1/N of the time. */
    UNTIDY_BYTES = 1 << 20,
    STRESS_PERIOD = 8,
};

static int64_t needed_idle_ns(const Isolate *isolate)
{
    int64_t seconds = (int64_t)isolate->options->spec.idle_seconds << isolate->rest.vigil.backoff;
    return MIN(seconds, INT32_MAX) * NS_PER_SECOND;
}

static bool may_hibernate(const Isolate *isolate, int64_t now)
{
    return isolate->options->spec.idle_seconds && !isolate->rest.is_hibernated &&
           now >= isolate->rest.vigil.retry_at && page_files_are_allowed();
}

/* An isolate whose own work soon ends its sleep must be idle twice as long before the next. */
static void note_wake(Isolate *isolate, int64_t now)
{
    Vigil *vigil = &isolate->rest.vigil;
    int64_t slept = now - vigil->slept_at;
    if (slept / LONG_SLEEP_FACTOR > needed_idle_ns(isolate))
        vigil->backoff = 0;
    else if (isolate->rest.was_woken_by_work &&
             slept / SHORT_SLEEP_FACTOR < needed_idle_ns(isolate))
        vigil->backoff = MIN(vigil->backoff + 1, MAX_BACKOFF);
    vigil->wakes = isolate->rest.wakes;
    vigil->woke_at = vigil->measure_at = now;
}

/* Whether the isolate has used more processor time than an idle one may, or would have but for a
 * crowded machine or its quota. One that is hibernated may have been waiting for the disk. */
static bool sample(Isolate *isolate, int64_t now)
{
    Vigil *vigil = &isolate->rest.vigil;
    int64_t elapsed = now - MAX(vigil->sampled_at, isolate->started_at);
    int64_t used = scheduler_used_ns(isolate->resources.cpu_share) - vigil->cpu_ns;
    int64_t busy = scheduler_busy_ns(isolate->resources.cpu_share) - vigil->busy_ns;
    vigil->cpu_ns += used;
    vigil->busy_ns += busy;
    vigil->sampled_at = now;
    if (!vigil->burst_at || (used > elapsed / BURST_CPU_DIVISOR && !isolate->rest.is_hibernated)) {
        vigil->is_in_burst = true;
        vigil->burst_at = now;
    }
    int64_t excess = vigil->excess_cpu_ns + used - elapsed / IDLE_CPU_DIVISOR;
    vigil->excess_cpu_ns = MAX(0, MIN(excess, MOMENT_CPU_NS));
    return excess > MOMENT_CPU_NS ||
           (!isolate->rest.is_hibernated && busy > MAX(elapsed / 2, MOMENT_CPU_NS));
}

static Chore choose(Isolate *isolate, int64_t now)
{
    Rest *rest = &isolate->rest;
    Vigil *vigil = &rest->vigil;
    bool is_working = sample(isolate, now);
    if (vigil->wakes != rest->wakes)
        note_wake(isolate, now);
    if (isolate->options->stress_hibernation)
        return CHORE_STRESS;
    if (is_working && rest->is_hibernated)
        return CHORE_WAKE;
    if (is_working)
        rest->active_at = now;
    int64_t idle_ns = now - MAX(rest->active_at, isolate->started_at);
    if (may_hibernate(isolate, now) && idle_ns >= needed_idle_ns(isolate))
        return CHORE_HIBERNATE;
    if (vigil->is_in_burst && now - vigil->burst_at >= CALM_NS)
        return CHORE_SETTLE;
    bool stays_awake = idle_ns < SLOW_LOOK_NS || !may_hibernate(isolate, now);
    if (rest->heap.size && !rest->is_hibernated && stays_awake &&
        now - vigil->woke_at >= RESTORE_AFTER_NS)
        return CHORE_RESTORE;
    return rest->heap.size && now >= vigil->measure_at && vigil->cpu_ns != vigil->measured_cpu_ns
               ? CHORE_MEASURE
               : CHORE_NONE;
}

/* Looks fall on a grid, so that one wake-up of the thread serves all isolates. */
Chore vigil_look(Isolate *isolate, int64_t now)
{
    Vigil *vigil = &isolate->rest.vigil;
    Chore chore = choose(isolate, now);
    int64_t grid = isolate->rest.is_hibernated ? SLOW_LOOK_NS : QUICK_LOOK_NS;
    vigil->due_at = chore == CHORE_STRESS ? now + STRESS_GAP_NS : (now / grid + 1) * grid;
    return chore;
}

static Manner usual_manner(Isolate *isolate)
{
    const Vigil *vigil = &isolate->rest.vigil;
    int64_t pause = heap_footprint(isolate->heap).full_pause_ns;
    return (Manner){
        .patience_ns = PATIENCE_NS,
        .may_delay = vigil->delays < MAX_DELAYS,
        /* To compact a heap that has been on disk would mean writing all of it again. */
        .is_full = !isolate->rest.heap.size && !vigil->failures &&
                   clock_now() - vigil->settled_at > FULL_COLLECTION_SHARE * pause,
    };
}

static void note_outcome(Vigil *vigil, StepOutcome outcome)
{
    bool is_put_off = outcome == STEP_PUT_OFF;
    vigil->delays = is_put_off ? MIN(vigil->delays + 1, MAX_DELAYS) : 0;
    if (is_put_off && vigil->delays == MAX_DELAYS)
        vigil->due_at = clock_after(1, CALM_NS);
    if (is_put_off)
        return;
    vigil->is_in_burst = false;
    vigil->settled_at = clock_now();
}

static StepOutcome hibernate(Isolate *isolate, Manner manner, bool is_asked_for)
{
    Vigil *vigil = &isolate->rest.vigil;
    bool was_hibernated = isolate->rest.is_hibernated;
    int64_t active_at = isolate->rest.active_at;
    StepOutcome outcome = hibernation_enter(isolate, manner);
    int64_t now = clock_now();
    note_outcome(vigil, outcome);
    if (outcome == STEP_FAILED) {
        vigil->retry_at = now + (FIRST_RETRY_NS << vigil->failures);
        vigil->failures = MIN(vigil->failures + 1, MAX_FAILURES);
    }
    if (outcome == STEP_FAILED || outcome == STEP_PUT_OFF)
        return outcome;
    vigil->failures = 0;
    vigil->retry_at = 0;
    if (vigil->wakes != isolate->rest.wakes)
        note_wake(isolate, now);
    rest_begin(isolate, is_asked_for);
    if (!is_asked_for && isolate->rest.active_at != active_at)
        rest_wake(isolate, false); /* A request has come as the last page went. */
    shelving_note_sleep(isolate);
    sample(isolate, now);
    vigil->slept_at = was_hibernated ? vigil->slept_at : now;
    vigil->moved_at = vigil->measure_at = now;
    vigil->excess_cpu_ns = 0;
    vigil->routine_bytes = 0;
    return outcome;
}

StepOutcome vigil_hibernate(Isolate *isolate, int64_t patience_ns, bool is_asked_for)
{
    Manner manner = usual_manner(isolate);
    manner.patience_ns = patience_ns;
    manner.may_delay = false;
    int64_t deadline = clock_after(patience_ns, 1);
    StepOutcome outcome = hibernate(isolate, manner, is_asked_for);
    /* A collection can cancel the move. */
    while (outcome == STEP_PUT_OFF && clock_now() < deadline && threads_are_open(isolate))
        outcome = hibernate(isolate, manner, is_asked_for);
    if (outcome == STEP_PUT_OFF && !is_asked_for)
        isolate->rest.vigil.retry_at = clock_after(1, CALM_NS);
    return outcome;
}

bool vigil_may_hasten(const Isolate *isolate, int64_t now)
{
    const Rest *rest = &isolate->rest;
    return may_hibernate(isolate, now) && now - rest->vigil.burst_at >= LEAST_IDLE_NS &&
           now - MAX(rest->active_at, isolate->started_at) >= LEAST_IDLE_NS << rest->vigil.backoff;
}

/* What a hibernated isolate touches stays in memory. If that comes to far more than its routine
 * needs, it is moved out again. True if it has been. */
static bool measure(Isolate *isolate)
{
    Vigil *vigil = &isolate->rest.vigil;
    int64_t now = clock_now();
    int64_t age = now - MAX(vigil->moved_at, vigil->woke_at);
    hibernation_measure(isolate);
    vigil->measured_cpu_ns = vigil->cpu_ns;
    vigil->measure_at = now + MIN(age / 2, LONGEST_MEASURE_GAP_NS);
    if (!isolate->rest.is_hibernated || now < vigil->retry_at)
        return false;
    size_t resident = hibernation_resident_bytes(isolate);
    if (!vigil->routine_bytes || age < ROUTINE_KNOWN_NS)
        vigil->routine_bytes = resident;
    return resident > vigil->routine_bytes / 2 * 3 + UNTIDY_BYTES &&
           hibernate(isolate, usual_manner(isolate), false) == STEP_DONE;
}

/* Takes every step in turn, and then rests for as long as it has computed. The isolate also runs
 * while this waits for the disk. */
static void stress(Isolate *isolate)
{
    Vigil *vigil = &isolate->rest.vigil;
    int64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID);
    unsigned turn = ++vigil->stress_turns % STRESS_PERIOD;
    Manner manner = {.patience_ns = PATIENCE_NS, .is_full = turn == 1};
    if (turn == 0)
        hibernation_restore(isolate);
    else
        hibernate(isolate, manner, true);
    shelving_stress(isolate, turn == 0);
    if (turn % 2 == 0)
        rest_wake(isolate, false);
    int64_t spent = clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
    vigil->due_at = clock_now() + MAX(STRESS_GAP_NS, spent);
}

static bool settle(Isolate *isolate)
{
    StepOutcome outcome = hibernation_settle(isolate, usual_manner(isolate));
    note_outcome(&isolate->rest.vigil, outcome);
    return outcome == STEP_DONE;
}

bool vigil_do(Isolate *isolate, Chore chore)
{
    switch (chore) {
    case CHORE_WAKE:
        rest_wake(isolate, true);
        return false;
    case CHORE_SETTLE:
        return settle(isolate);
    case CHORE_HIBERNATE:
        return hibernate(isolate, usual_manner(isolate), false) == STEP_DONE;
    case CHORE_RESTORE:
        isolate->rest.vigil.woke_at = clock_now();
        if (!budget_is_near() && heap_may_move_in(isolate->heap))
            hibernation_restore(isolate);
        return false;
    case CHORE_MEASURE:
        return measure(isolate);
    case CHORE_STRESS:
        stress(isolate);
        return true;
    default:
        return false;
    }
}
