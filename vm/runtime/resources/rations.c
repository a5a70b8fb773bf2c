#include "runtime/resources/rations.h"

#include "base/commons.h"
#include "os/stack_pool.h"
#include "runtime/resources/notices.h"

enum {
    HOST_THREADS = 32, /* What is set aside for the host and the VM's own work. */
    CELL_THREADS = 6,  /* What one more process needs for that. */
    HOST_MAPPINGS = 512,
    MAPPINGS_PER_THREAD = 2,  /* At most: a stack and its guard. */
    MAPPINGS_PER_ISOLATE = 4, /* The parts of a heap's reservation. */

    /* A resource is scarce once less than 1/N of it is left. */
    SCARCE_FOR_THREADS = 4,
    SCARCE_FOR_FILES = 3,
    MODEST_SHARE = 32, /* While it is scarce, an isolate may hold 1/N of what is left. */

    ADDRESS_UNIT_BYTES = 1 << 20,
    ADDRESS_UNITS = 1 << 25, /* A quarter of the address space. */
};

static struct {
    AtollBounds bounds;
    _Atomic int64_t isolates;
    _Atomic int64_t threads;
    _Atomic int64_t file_mappings;
    _Atomic int64_t file_address_bytes;
} rations;

void rations_init(AtollBounds bounds)
{
    rations.bounds = bounds;
}

/* Whether an isolate may hold `held` units, leaving `left`; both figures assume that the request is
 * granted. With a low limit, left / MODEST_SHARE would round to nothing, so up to the square root
 * of left is allowed too. */
static bool is_fair(int64_t held, int64_t left, int64_t total, int64_t scarce)
{
    return left >= total / scarce || held <= left / MODEST_SHARE || held <= left / held;
}

static bool is_fair_in_mappings(int64_t held, int64_t each, int64_t scarce)
{
    int64_t total = rations.bounds.mappings.value - HOST_MAPPINGS;
    int64_t used =
        rations.isolates * MAPPINGS_PER_ISOLATE + stack_pool_mappings() + rations.file_mappings;
    return is_fair(held + 1, (total - used) / each - 1, total / each, scarce);
}

static bool verdict(Isolate *isolate, bool is_allowed, SettingMet limit, const char *detail)
{
    if (!is_allowed)
        notice_met(isolate, limit, detail);
    return is_allowed || isolate_is_foreground(isolate);
}

bool rations_allow_thread(Isolate *isolate, uint32_t threads)
{
    AtollBound bound = rations.bounds.threads;
    int64_t total = bound.value - HOST_THREADS;
    return verdict(isolate,
                   is_fair(threads + INT64_C(1),
                           total - rations.threads - commons_sum(COMMON_THREADS) - 1, total,
                           SCARCE_FOR_THREADS),
                   MET_TASKS, bound.name) &&
           verdict(isolate, is_fair_in_mappings(threads, MAPPINGS_PER_THREAD, SCARCE_FOR_THREADS),
                   MET_MAP_COUNT, "it can start no more threads");
}

bool rations_allow_mapping(Isolate *isolate, uint32_t mappings)
{
    return verdict(isolate, is_fair_in_mappings(mappings, 1, SCARCE_FOR_FILES), MET_MAP_COUNT,
                   "it can map no more files");
}

bool rations_allow_addresses(Isolate *isolate, size_t held_bytes, size_t more_bytes)
{
    int64_t held = (int64_t)((held_bytes + more_bytes) / ADDRESS_UNIT_BYTES) + 1;
    int64_t used = (int64_t)((rations.file_address_bytes + more_bytes) / ADDRESS_UNIT_BYTES);
    return verdict(isolate, is_fair(held, ADDRESS_UNITS - used, ADDRESS_UNITS, SCARCE_FOR_FILES),
                   MET_ADDRESSES, NULL);
}

void rations_count_threads(uint32_t before, uint32_t after)
{
    rations.threads += (int64_t)after - before;
    commons_publish(COMMON_THREADS, rations.threads + CELL_THREADS);
    rations.isolates += (after > 0) - (before > 0);
}

void rations_count_mappings(int64_t mappings, int64_t address_bytes)
{
    rations.file_mappings += mappings;
    rations.file_address_bytes += address_bytes;
}
