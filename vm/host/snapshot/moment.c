#include "host/snapshot/moment.h"

#include "base/hash.h"
#include "gc/heap.h"
#include "host/snapshot/capture.h"
#include "os/lock.h"
#include "runtime/library_snapshots.h"
#include "runtime/resources/journal.h"
#include "runtime/threads/blocking.h"

#define LOOK_PERIOD_NS (10 * NS_PER_MS)

/* How long a client may be held before the program is ready. It may be one that the program needs.
 */
#define LONGEST_HOLD_NS (20 * NS_PER_SECOND)

/* A program is quiet once it has hardly run for the first time. One that is always busy counts as
 * quiet once it has loaded no class for the second, and any program after the third. */
#define QUIET_NS (50 * NS_PER_MS)
#define NO_NEW_CLASS_NS NS_PER_SECOND
#define LONGEST_WAIT_NS (10 * NS_PER_SECOND)

/* Under -Xgc:snapshot the time within which a run is captured grows by a fifth with each restore.
 * So a short program is captured often, and a long one gets to its end. */
#define FIRST_STRESS_SPAN_NS (2 * NS_PER_MS)
#define LONGEST_STRESS_SPAN_NS (60 * NS_PER_SECOND)

enum { BUSY_DIVISOR = 10 };

static bool rest(Thread *t, int64_t ns)
{
    for (int64_t until = clock_after(1, ns); clock_now() < until;)
        if (!thread_sleep(t, thread_wakeups(t), until))
            return false;
    return true;
}

typedef struct {
    uint64_t cpu_ns;
    bool is_running;
} Effort;

/* On a busy machine, a thread that wants to run may use no processor. */
static Effort effort_of_others(Thread *t)
{
    Isolate *isolate = t->isolate;
    lock_acquire(&isolate->threads.lock);
    Effort effort = {(uint64_t)isolate->threads.ended_cpu_ns, false};
    EACH_THREAD (thread, isolate) {
        if (thread == t || thread->listing.is_visitor)
            continue;
        effort.cpu_ns += (uint64_t)threads_cpu_ns(thread);
        effort.is_running |= !thread->carrier.is_safe || thread->carrier.poise == POISE_POLL;
    }
    lock_release(&isolate->threads.lock);
    return effort;
}

static bool await_quiet(Thread *t, int64_t quiet_ns)
{
    int64_t began_at = clock_now();
    int64_t busy_at = began_at;
    int64_t loading_at = began_at;
    uint64_t classes = t->isolate->classes.loaded;
    for (Effort last = effort_of_others(t); rest(t, LOOK_PERIOD_NS);) {
        int64_t now = clock_now();
        Effort effort = effort_of_others(t);
        if (classes != t->isolate->classes.loaded)
            loading_at = busy_at = now;
        if (effort.is_running ||
            (int64_t)(effort.cpu_ns - last.cpu_ns) > LOOK_PERIOD_NS / BUSY_DIVISOR)
            busy_at = now;
        if (now - busy_at >= quiet_ns || now - loading_at >= NO_NEW_CLASS_NS ||
            now - began_at >= LONGEST_WAIT_NS)
            return true;
        classes = t->isolate->classes.loaded;
        last = effort;
    }
    return false;
}

static bool await_word(Thread *t)
{
    IsolateSnapshot *own = &t->isolate->snapshot;
    while (!own->is_ready) {
        if (own->gate.is_closed && clock_now() - own->gate.held_since > LONGEST_HOLD_NS)
            gate_open(t->isolate);
        if (!own->gate.is_closed) {
            own->has_watcher = false;
            if (!own->is_ready || atomic_exchange(&own->has_watcher, true))
                return false;
        } else if (!rest(t, LOOK_PERIOD_NS)) {
            return false;
        }
    }
    return true;
}

/* The first collection lets cleaners close what is garbage. */
static void watch(Thread *t, __attribute__((unused)) intptr_t unused)
{
    Isolate *isolate = t->isolate;
    Obstacle obstacle;
    t->library.role = ROLE_UNSEEN;
    if (!await_word(t) || isolate->snapshot.has_chosen)
        return;
    bool is_possible =
        isolate->snapshot.gate.is_closed && !journal_obstacle(isolate->snapshot.journal);
    if (is_possible) {
        if (!await_quiet(t, QUIET_NS))
            return;
        heap_collect(t);
        if (!await_quiet(t, LOOK_PERIOD_NS) || isolate->snapshot.has_chosen)
            return;
    }
    if (!is_possible || !library_capture_through_api(t))
        capture_now(t, &obstacle);
    if (!isolate->snapshot.has_chosen)
        gate_open(isolate);
}

static void stress(Thread *t, __attribute__((unused)) intptr_t unused)
{
    Obstacle obstacle;
    t->library.role = ROLE_UNSEEN;
    int64_t span = FIRST_STRESS_SPAN_NS;
    for (uint32_t i = 0; i < t->isolate->snapshot.restores && span < LONGEST_STRESS_SPAN_NS; i++)
        span += span / 5;
    while (rest(t, (int64_t)((uint64_t)clock_now() * HASH_SPREAD >> 16) % span))
        capture_now(t, &obstacle);
}

void moment_watch(Isolate *isolate)
{
    IsolateSnapshot *own = &isolate->snapshot;
    ThreadPlan plan = {isolate->options->stress_snapshots ? stress : watch, .is_daemon = true};
    if (!atomic_exchange(&own->has_watcher, true) && threads_request(isolate, plan) != 0)
        capture_give_up(isolate, NO_MEMORY_FOR_SNAPSHOT);
}

void atoll_isolate_capture(AtollIsolate *isolate)
{
    isolate->snapshot.is_ready = true;
    if (!isolate->options->spec.snapshot.is_wanted || !threads_use_if_open(isolate))
        return;
    moment_watch(isolate);
    threads_drop_user(isolate);
}

void moment_note_boot(Isolate *isolate)
{
    if (isolate->options->spec.snapshot.is_wanted &&
        (isolate->snapshot.is_ready || isolate->options->stress_snapshots) &&
        (!isolate->snapshot.has_chosen || isolate->options->stress_snapshots))
        moment_watch(isolate);
}
