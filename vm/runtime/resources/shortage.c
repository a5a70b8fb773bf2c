#include "runtime/resources/shortage.h"

#include "os/clock.h"
#include "os/futex.h"
#include "runtime/threads/blocking.h"

#define ROUND_PERIOD_NS (50 * NS_PER_MS)
#define LONGEST_WAIT_NS (10 * NS_PER_SECOND)
#define RETRY_GAP_NS (100 * NS_PER_MS)
#define WAIT_STEP_NS (2 * NS_PER_MS)

static struct {
    _Atomic bool is_wanted;
    _Atomic uint64_t urgent_asked; /* These two count requests. */
    _Atomic uint64_t urgent_served;
    _Atomic int64_t next_retry_at;
    const Isolate *_Atomic last_to_retry; /* Only compared. */
    _Atomic uint32_t news;                /* A futex. */
} shortage;

void shortage_serve(void (*relieve)(bool is_urgent))
{
    for (int64_t next_round = 0;;) {
        uint32_t seen = shortage.news;
        uint64_t asked = shortage.urgent_asked;
        bool is_urgent = asked != shortage.urgent_served;
        if (!is_urgent && (!shortage.is_wanted || clock_now() < next_round)) {
            futex_wait(&shortage.news, seen, shortage.is_wanted ? next_round : NO_DEADLINE);
            continue;
        }
        shortage.is_wanted = false;
        relieve(is_urgent);
        shortage.urgent_served = asked;
        next_round = clock_after(1, ROUND_PERIOD_NS);
    }
}

void shortage_ask(void)
{
    if (!shortage.is_wanted && !atomic_exchange(&shortage.is_wanted, true))
        futex_advance(&shortage.news);
}

static uint64_t ask_urgently(void)
{
    uint64_t request = ++shortage.urgent_asked;
    futex_advance(&shortage.news);
    return request;
}

void shortage_await_round(void)
{
    int64_t deadline = clock_after(1, LONGEST_WAIT_NS);
    for (uint64_t request = ask_urgently();
         shortage.urgent_served < request && clock_now() < deadline;)
        nanosleep(&(struct timespec){.tv_nsec = WAIT_STEP_NS}, NULL);
}

/* An isolate that is refused often ends, which leaves room for the others. So waiting isolates
 * retry one at a time, RETRY_GAP_NS apart. True if this isolate may retry now. */
static bool may_retry(const Isolate *isolate)
{
    int64_t now = clock_now();
    int64_t next = shortage.next_retry_at;
    if (now < next)
        return shortage.last_to_retry == isolate;
    if (!atomic_compare_exchange_strong(&shortage.next_retry_at, &next, now + RETRY_GAP_NS))
        return false;
    shortage.last_to_retry = isolate;
    return true;
}

bool shortage_await_relief(Thread *t)
{
    int64_t deadline = clock_after(1, LONGEST_WAIT_NS);
    for (uint64_t request = ask_urgently();
         (shortage.urgent_served < request || !may_retry(t->isolate)) && clock_now() < deadline;) {
        if (!thread_sleep(t, thread_wakeups(t), clock_after(1, WAIT_STEP_NS)))
            return false;
    }
    return true;
}
