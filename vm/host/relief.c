#include "host/relief.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/commons.h"
#include "classes/cache.h"
#include "classes/method_area.h"
#include "host/hibernator.h"
#include "host/lifecycle.h"
#include "host/snapshot/loaded.h"
#include "host/template.h"
#include "interp/compiled.h"
#include "os/clock.h"
#include "runtime/isolate.h"
#include "runtime/resources/shortage.h"

#define LEAST_REST_NS NS_PER_SECOND
#define PAUSE_PATIENCE_NS (2 * NS_PER_SECOND)
#define OTHERS_STEP_NS (10 * NS_PER_MS)
#define OTHERS_QUIET_NS NS_PER_SECOND
#define OTHERS_PATIENCE_NS (5 * NS_PER_SECOND)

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
    uint64_t refusals_seen;
    uint64_t pleas_seen;
    int64_t others_rest_until;
} relief;

static AtollMemory measure(void)
{
    /* The kernel can take back a cache file's pages. */
    uint64_t borrowed = method_area_borrowed_bytes() + template_borrowed_bytes();
    AtollInfo info = atoll_info();
    uint64_t shared = info.method_area_used_bytes + info.template_bytes + info.code_bytes;
    return budget_measure(shared - MIN(shared, borrowed));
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

/* An isolate is collected if it has rested since its last forced collection and has grown since. A
 * program may also drop its data without growing, so an urgent round does not ask for growth, and
 * may borrow from the rest that follows a round that was not urgent. To collect a heap that is
 * mostly on disk would take memory, not free it. A survey's pause is too long to wait for. */
static bool is_worth_collecting(const Isolate *isolate, void *context)
{
    const Round *round = context;
    const BudgetAccount *account = &isolate->resources.account;
    int64_t before = account->bytes_when_collected;
    bool may_borrow = round->is_urgent && !account->was_urged;
    bool is_mostly_paged = (int64_t)isolate->rest.heap.size > account->bytes;
    return !isolate->rest.is_hibernated && !is_mostly_paged && !isolate->pause.is_survey &&
           (may_borrow || account->rests_until <= round->started_at) &&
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
    account->was_urged = round->is_urgent;
    account->rests_until = MAX(clock_now(), account->rests_until) +
                           MAX(LEAST_REST_NS, REST_PER_PAUSE * (int64_t)done.pause_ns);
    lifecycle_disown(isolate);
    return true;
}

/* The other processes of the commons run rounds of their own, once their hosts have called
 * atoll_memory. This waits for as long as they keep freeing memory, but does not wait in vain twice
 * in a row. */
static void await_others(void)
{
    int64_t began_at = clock_now();
    if (!commons_has_others() || began_at < relief.others_rest_until || budget_excess() <= 0)
        return;
    relief.pleas_seen = commons_count(COMMON_PLEA);
    int64_t least = commons_sum(COMMON_MEMORY);
    for (int64_t until = began_at + OTHERS_QUIET_NS; budget_excess() > 0;) {
        int64_t now = clock_now();
        int64_t held = commons_sum(COMMON_MEMORY);
        if (held <= least - LEAST_SHED_BYTES) {
            least = held;
            until = MIN(now + OTHERS_QUIET_NS, began_at + OTHERS_PATIENCE_NS);
        } else if (now >= until) {
            relief.others_rest_until = now + OTHERS_PATIENCE_NS;
            return;
        }
        nanosleep(&(struct timespec){.tv_nsec = OTHERS_STEP_NS}, NULL);
    }
}

/* Runs one round. Some requests, such as for stack or for a native method's buffer, are refused
 * without waiting for relief, so any refusal since the last round makes this round urgent. So does
 * another process's plea. */
static void relieve(bool is_urgent)
{
    cache_trim();
    uint64_t refusals = measure().refusals;
    uint64_t pleas = commons_counted(COMMON_PLEA);
    Round round = {is_urgent || refusals != relief.refusals_seen || pleas != relief.pleas_seen,
                   clock_now()};
    relief.refusals_seen = refusals;
    relief.pleas_seen = pleas;
    for (int64_t excess = excess_now(); excess > 0; excess = excess_now()) {
        if (!cache_shed(MAX((size_t)excess, LEAST_SHED_BYTES)) && !compiled_shed() &&
            !loaded_shed() && !template_shed() && !hibernator_shed() && !collect_largest(&round))
            break;
    }
    if (is_urgent)
        await_others();
}

static void *run(__attribute__((unused)) void *unused)
{
    shortage_serve(relieve);
}

void relief_init(void (*trim_malloc)(void))
{
    relief.trim_malloc = trim_malloc;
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
    budget_set_limit(bytes, shortage_ask);
    return true;
}

AtollMemory atoll_memory(void)
{
    AtollMemory memory = measure();
    if (memory.is_near)
        shortage_ask();
    return memory;
}

void atoll_free_memory(void)
{
    shortage_await_round();
}
