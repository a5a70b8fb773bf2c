#include "host/relief.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "classes/cache.h"
#include "host/lifecycle.h"
#include "host/template.h"
#include "interp/compiled.h"
#include "os/clock.h"
#include "os/futex.h"
#include "runtime/isolate.h"
#include "runtime/threads/blocking.h"

#define ROUND_PERIOD_NS (50 * NS_PER_MS)
#define LEAST_REST_NS NS_PER_SECOND
#define LONGEST_WAIT_NS (10 * NS_PER_SECOND)
#define PAUSE_PATIENCE_NS (2 * NS_PER_SECOND)
#define TURN_NS (100 * NS_PER_MS)
#define WAIT_STEP_NS (2 * NS_PER_MS)

enum {
    REST_PER_PAUSE = 20, /* So relief takes at most a twentieth of an isolate's time. */
    LEAST_SHED_BYTES = 4 << 20,
    WORTHWHILE_GROWTH_BYTES = 4 << 20,
    WORTHWHILE_GROWTH_DIVISOR = 4,
};

static struct {
    void (*trim_malloc)(void);
    pthread_t thread;
    bool is_started;
    _Atomic bool is_wanted;
    _Atomic uint64_t urgent_asked; /* Counts the requests for a round that leaves nobody out. */
    _Atomic uint64_t urgent_served;
    uint64_t refusals_seen;
    _Atomic int64_t next_turn_at;
    const Isolate *_Atomic last_turn; /* Only compared. */
    _Atomic uint32_t news;            /* A futex. */
} relief;

static AtollMemory measure(void)
{
    AtollInfo info = atoll_info();
    return budget_measure(info.method_area_used_bytes + info.template_bytes + info.code_bytes);
}

void relief_trim(void)
{
    if (relief.trim_malloc)
        relief.trim_malloc();
}

static int64_t excess_now(void)
{
    relief_trim();
    measure();
    return budget_excess();
}

typedef struct {
    bool is_urgent;
    int64_t started_at;
} Round;

/* A program may have dropped its data without growing, but only an urgent round looks for that. */
static bool is_worth_collecting(const Isolate *isolate, void *context)
{
    const Round *round = context;
    const BudgetAccount *account = &isolate->resources.account;
    int64_t before = account->bytes_when_collected;
    return account->rests_until <= round->started_at &&
           (round->is_urgent ||
            account->bytes > before + before / WORTHWHILE_GROWTH_DIVISOR + WORTHWHILE_GROWTH_BYTES);
}

static bool collect_largest(Round *round)
{
    Isolate *isolate = budget_largest(is_worth_collecting, round);
    if (!isolate)
        return false;
    AtollCollection done = {0};
    atoll_isolate_collect(isolate, PAUSE_PATIENCE_NS, &done);
    BudgetAccount *account = &isolate->resources.account;
    account->bytes_when_collected = account->bytes;
    account->rests_until =
        clock_now() + MAX(LEAST_REST_NS, REST_PER_PAUSE * (int64_t)done.pause_ns);
    lifecycle_disown(isolate);
    return true;
}

/* A stack or a copy in a native is refused without waiting, so the round after that is urgent. */
static void relieve(bool is_urgent)
{
    uint64_t refusals = measure().refusals;
    Round round = {is_urgent || refusals != relief.refusals_seen, clock_now()};
    relief.refusals_seen = refusals;
    for (int64_t excess = excess_now(); excess > 0; excess = excess_now()) {
        if (!cache_shed(MAX((size_t)excess, LEAST_SHED_BYTES)) && !compiled_shed() &&
            !template_shed() && !collect_largest(&round))
            return;
    }
}

static void *run(__attribute__((unused)) void *unused)
{
    for (int64_t next_round = 0;;) {
        uint32_t seen = relief.news;
        uint64_t asked = relief.urgent_asked;
        bool is_urgent = asked != relief.urgent_served;
        if (!is_urgent && (!relief.is_wanted || clock_now() < next_round)) {
            futex_wait(&relief.news, seen, relief.is_wanted ? next_round : NO_DEADLINE);
            continue;
        }
        relief.is_wanted = false;
        relieve(is_urgent);
        relief.urgent_served = asked;
        next_round = clock_after(1, ROUND_PERIOD_NS);
    }
    return NULL;
}

static void ask(void)
{
    if (!relief.is_wanted && !atomic_exchange(&relief.is_wanted, true))
        futex_advance(&relief.news);
}

static uint64_t ask_urgently(void)
{
    uint64_t request = ++relief.urgent_asked;
    futex_advance(&relief.news);
    return request;
}

void relief_init(void (*trim_malloc)(void))
{
    relief.trim_malloc = trim_malloc;
}

/* An isolate that is refused often ends, which leaves room for the others. So they do not all hear
 * their answer at once. */
static bool take_turn(const Isolate *isolate)
{
    int64_t now = clock_now();
    int64_t next = relief.next_turn_at;
    if (now < next)
        return relief.last_turn == isolate;
    if (!atomic_compare_exchange_strong(&relief.next_turn_at, &next, now + TURN_NS))
        return false;
    relief.last_turn = isolate;
    return true;
}

bool relief_await(Thread *t)
{
    int64_t deadline = clock_after(1, LONGEST_WAIT_NS);
    for (uint64_t request = ask_urgently();
         (relief.urgent_served < request || !take_turn(t->isolate)) && clock_now() < deadline;) {
        if (!thread_sleep(t, thread_wakeups(t), clock_after(1, WAIT_STEP_NS)))
            return false;
    }
    return true;
}

bool atoll_limit_memory(uint64_t bytes, AtollError *error)
{
    int failure = relief.is_started ? 0 : atoll_thread_create(&relief.thread, run, NULL);
    if (failure) {
        snprintf(error->message, sizeof error->message, "cannot start a thread: %s",
                 strerror(failure));
        return false;
    }
    relief.is_started = true;
    budget_set_limit(bytes, ask);
    return true;
}

AtollMemory atoll_memory(void)
{
    AtollMemory memory = measure();
    if (memory.is_near)
        ask();
    return memory;
}

void atoll_free_memory(void)
{
    ask_urgently();
}
