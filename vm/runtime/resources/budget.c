#include "runtime/resources/budget.h"

#include <sys/param.h>

#include "base/commons.h"
#include "base/kernel_file.h"
#include "os/clock.h"
#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/resources/notices.h"

#define MIB (INT64_C(1) << 20)
#define NEVER_REFUSED_BYTES MIB
#define SMALL_BYTES (4 * MIB)
#define STEADY_SLACK_BYTES (8 * MIB)
#define SHORTAGE_SLACK_BYTES (4 * MIB)
#define LEAST_LAG_NS (20 * NS_PER_SECOND)
#define LONGEST_LAG_NS (6 * 3600 * NS_PER_SECOND)
#define MEASURE_PERIOD_NS (10 * NS_PER_MS)
/* With this much room, the host's own measurements come often enough. */
#define FAR_BYTES (1024 * MIB)
#define FAR_MEASURE_PERIOD_NS (500 * NS_PER_MS)

/* Thresholds of memory use, in 32nds of the limit. Growing isolates are refused within one band and
 * steady isolates within a higher one: the largest isolate from the start of its band, and the
 * smallest from its end. At FULL, between the two bands, the host stops loading new programs. */
enum {
    PARTS = 32,
    NEAR = 24,
    GROWING_FROM = 27,
    GROWING_BAND = 3,
    FULL = 31,
    STEADY_FROM = 32,
    STEADY_BAND = 2,
};

enum { STEADY_SLACK_DIVISOR = 8, SHORTAGE_SLACK_DIVISOR = 32 };

static struct {
    _Atomic int64_t limit;
    void (*_Atomic on_near)(void);
    _Atomic int64_t taken; /* The sum of the accounts. */
    _Atomic int64_t shared;
    _Atomic int64_t beside_accounts; /* What the last measurement found in use beyond taken. */
    _Atomic int64_t measured_at;

    pthread_mutex_t lock;
    LIST_HEAD(, AtollIsolate) listed;
} budget = {.lock = PTHREAD_MUTEX_INITIALIZER};

static int64_t mark(double parts)
{
    return (int64_t)((double)budget.limit * parts / PARTS);
}

/* The kernel counts only pages that have been touched, and the accounts miss what the VM and its
 * host hold, so the larger figure is the better one. */
static void measure(void)
{
    KernelFile status;
    int64_t taken = budget.taken;
    budget.measured_at = clock_now();
    kernel_file_read(&status, "/proc/self", "status");
    int64_t threads = kernel_file_number(&status, "\nThreads:");
    if (!threads)
        return; /* The calling isolate has no descriptor to spare. */
    int64_t kib = kernel_file_number(&status, "\nRssAnon:") +
                  kernel_file_number(&status, "\nVmSwap:") +
                  kernel_file_number(&status, "\nVmPTE:");
    int64_t touched = (kib << 10) + threads * THREAD_KERNEL_BYTES;
    budget.beside_accounts = MAX(touched - taken, 0) + budget.shared;
}

/* What this process uses, which the others then know too. */
static int64_t own_bytes(void)
{
    int64_t own = budget.taken + budget.beside_accounts;
    commons_publish(COMMON_MEMORY, own);
    return own;
}

/* Measures first, unless that was done within the period for how near the limit is. */
static int64_t used_within(int64_t near_period, int64_t far_period)
{
    int64_t others = commons_sum(COMMON_MEMORY);
    bool is_far = budget.taken + budget.beside_accounts + others + FAR_BYTES < mark(NEAR);
    if (clock_now() - budget.measured_at >= (is_far ? far_period : near_period))
        measure();
    return own_bytes() + others;
}

static int64_t used_bytes(void)
{
    return used_within(MEASURE_PERIOD_NS, FAR_MEASURE_PERIOD_NS);
}

static int64_t size_of(const Isolate *isolate)
{
    return isolate->resources.account.bytes + (int64_t)isolate->classes.metaspace_bytes;
}

/* Updates the averages by which is_growing judges the isolate. An isolate that has stopped growing
 * only because it is refused must not come to count as steady, or it would go on to take the memory
 * that is kept for the others. The caller holds budget.lock. */
static void follow(Isolate *isolate, bool is_near)
{
    BudgetAccount *account = &isolate->resources.account;
    int64_t now = clock_now();
    if (!is_near)
        account->was_refused = false;
    if (!is_near || !account->least_bytes || size_of(isolate) < account->least_bytes)
        account->least_bytes = is_near ? size_of(isolate) : 0;
    if (account->is_listed) {
        /* With a fixed lag, a leak that is slow enough would pass for steady. */
        int64_t age = account->settled_at - account->listed_at;
        int64_t lag = MIN(MAX(age / 2, LEAST_LAG_NS), LONGEST_LAG_NS);
        double share = (double)MIN(now - account->settled_at, lag) / (double)lag;
        int64_t change = (int64_t)((double)(size_of(isolate) - account->settled_bytes) * share);
        account->settled_bytes += account->was_refused ? MIN(change, 0) : change;
    } else {
        LIST_INSERT_HEAD(&budget.listed, isolate, resources.account.link);
        account->is_listed = true;
        account->listed_at = now;
    }
    account->settled_at = now;
}

/* Growing means well above both the isolate's lagging average and its least size in this shortage.
 * The second test spares a service that has just started, but did its growing before the shortage
 * began. The caller holds budget.lock. */
static bool is_growing(const BudgetAccount *account, int64_t size)
{
    int64_t settled = account->settled_bytes;
    int64_t least = account->least_bytes;
    return size > settled + settled / STEADY_SLACK_DIVISOR + STEADY_SLACK_BYTES &&
           size > least + least / SHORTAGE_SLACK_DIVISOR + SHORTAGE_SLACK_BYTES;
}

/* Of this process's isolates. The caller holds budget.lock. */
static int64_t largest_size(void)
{
    int64_t largest = 0;
    for (const Isolate *each = LIST_FIRST(&budget.listed); each;
         each = LIST_NEXT(each, resources.account.link))
        largest = MAX(largest, size_of(each));
    commons_publish(COMMON_LARGEST, largest);
    return largest;
}

/* How much all processes may use, if the isolate is to be allowed to grow to size. The caller
 * holds budget.lock. */
static int64_t threshold_for(const Isolate *isolate, int64_t size)
{
    int64_t here = largest_size();
    int64_t elsewhere = commons_most(COMMON_LARGEST);
    int64_t largest = MAX(size, MAX(here, elsewhere));
    double smallness = 1 - (double)size / (double)largest;
    return is_growing(&isolate->resources.account, size)
               ? mark(GROWING_FROM + GROWING_BAND * smallness)
               : mark(STEADY_FROM + STEADY_BAND * smallness);
}

static bool decide(Isolate *isolate, size_t bytes, bool is_needed)
{
    int64_t size = size_of(isolate) + (int64_t)bytes;
    if (!budget.limit || isolate_is_template(isolate) || size <= NEVER_REFUSED_BYTES)
        return true;
    int64_t used = used_bytes() + (int64_t)bytes;
    /* Small isolates are refused last. They are not exempt, since many of them together could still
     * get the process killed. */
    if (size <= SMALL_BYTES)
        return used <= mark(STEADY_FROM + STEADY_BAND);
    bool is_near = used > mark(NEAR);
    lock_acquire(&budget.lock);
    follow(isolate, is_near);
    bool is_permitted =
        !is_near ||
        (is_needed && (used <= mark(GROWING_FROM) || used <= threshold_for(isolate, size)));
    lock_release(&budget.lock);
    if (is_near)
        budget.on_near();
    return is_permitted;
}

bool budget_permits(Isolate *isolate, size_t bytes)
{
    return decide(isolate, bytes, true);
}

void budget_take_anyway(Isolate *isolate, size_t bytes)
{
    isolate->resources.account.bytes += (int64_t)bytes;
    budget.taken += (int64_t)bytes;
    own_bytes();
}

void budget_give_back(Isolate *isolate, size_t bytes)
{
    isolate->resources.account.bytes -= (int64_t)bytes;
    budget.taken -= (int64_t)bytes;
    own_bytes();
}

static bool take(Isolate *isolate, size_t bytes, bool is_needed)
{
    bool is_permitted = decide(isolate, bytes, is_needed);
    if (is_permitted)
        budget_take_anyway(isolate, bytes);
    return is_permitted;
}

bool budget_take(Isolate *isolate, size_t bytes)
{
    return take(isolate, bytes, true);
}

bool budget_take_spare(Isolate *isolate, size_t bytes)
{
    return take(isolate, bytes, false);
}

void budget_close(Isolate *isolate)
{
    lock_acquire(&budget.lock);
    if (isolate->resources.account.is_listed)
        LIST_REMOVE(isolate, resources.account.link);
    isolate->resources.account.is_listed = false;
    lock_release(&budget.lock);
    budget_give_back(isolate, (size_t)isolate->resources.account.bytes);
}

void budget_report_refusal(Isolate *isolate)
{
    isolate->resources.account.was_refused = true;
    commons_count(COMMON_REFUSAL);
    notice_met(isolate, MET_SERVER_MEMORY, NULL);
}

int64_t budget_excess(void)
{
    return budget.limit ? used_bytes() - mark(NEAR) : 0;
}

bool budget_is_near(void)
{
    return budget_excess() > 0;
}

void budget_set_limit(uint64_t bytes, void (*on_near)(void))
{
    budget.on_near = on_near;
    budget.limit = (int64_t)bytes;
}

AtollMemory budget_measure(uint64_t shared_bytes)
{
    budget.shared = (int64_t)shared_bytes;
    int64_t used = used_within(0, MEASURE_PERIOD_NS);
    if (commons_has_others()) {
        lock_acquire(&budget.lock);
        largest_size();
        lock_release(&budget.lock);
    }
    return (AtollMemory){
        .used_bytes = used,
        .is_near = budget.limit && used > mark(NEAR),
        .is_full = budget.limit && used >= mark(FULL),
        .unasked_bytes = budget.beside_accounts,
        .refusals = commons_counted(COMMON_REFUSAL),
    };
}

Isolate *budget_largest(bool (*accepts)(const Isolate *isolate, void *context), void *context)
{
    Isolate *largest = NULL;
    lock_acquire(&budget.lock);
    for (Isolate *each = LIST_FIRST(&budget.listed); each;
         each = LIST_NEXT(each, resources.account.link)) {
        if ((!largest || size_of(each) > size_of(largest)) && accepts(each, context))
            largest = each;
    }
    if (largest)
        largest->life.owners++;
    lock_release(&budget.lock);
    return largest;
}
