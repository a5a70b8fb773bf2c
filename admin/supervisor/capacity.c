#include "admin/supervisor/capacity.h"

#include "admin/support/clock.h"
#include "admin/support/error.h"
#include "base/commons.h"
#include "base/container.h"

#define SURVEY_PERIOD_NS (2 * NS_PER_SECOND)

enum {
    THREADS_PER_MAPPING = 32, /* Stacks share mappings, unless the kernel charges for them. */
    MAPPINGS_PER_ISOLATE = 4, /* The parts of a heap's reservation. */
    MAPPINGS_PER_CHARGED_ISOLATE = 27,
    SPARE_SHARE = 64, /* One part in this many of a limit is left to running isolates. */
};

static void take_survey(WorkerTask *task)
{
    Survey *survey = &CONTAINER_OF(task, Capacity, task)->next;
    survey->threads = machine_count_threads();
    survey->mappings = machine_count_mappings();
    survey->taken_ns = clock_now_ns();
}

static void adopt_survey(WorkerTask *task)
{
    Capacity *capacity = CONTAINER_OF(task, Capacity, task);
    capacity->survey = capacity->next;
    capacity->surveying = false;
}

void capacity_init(Capacity *capacity, Workers *workers)
{
    *capacity = (Capacity){
        .limits = atoll_bounds(),
        .workers = workers,
        .task = {.work = take_survey, .done = adopt_survey},
    };
    take_survey(&capacity->task);
    adopt_survey(&capacity->task);
}

static int64_t estimate_mappings(Capacity *capacity, int64_t threads, int64_t isolates)
{
    const Survey *survey = &capacity->survey;
    if (!capacity->surveying && clock_now_ns() - survey->taken_ns > SURVEY_PERIOD_NS) {
        capacity->surveying = true;
        capacity->next.isolates = isolates;
        workers_submit(capacity->workers, LANE_REPORT, &capacity->task);
    }
    int64_t per_isolate =
        capacity->limits.charges_commit ? MAPPINGS_PER_CHARGED_ISOLATE : MAPPINGS_PER_ISOLATE;
    int64_t sharing = capacity->limits.charges_commit ? 1 : THREADS_PER_MAPPING;
    return survey->mappings + (threads - survey->threads) / sharing +
           (isolates - survey->isolates) * per_isolate;
}

static bool check_kernel(const char *what, int64_t used, AtollBound limit, AtollError *error)
{
    return used < limit.value - limit.value / SPARE_SHARE ||
           error_set(error, "the server is full: it has %lld %s, and %s is %lld", (long long)used,
                     what, limit.name, (long long)limit.value);
}

bool capacity_check(Capacity *capacity, const Tunables *tunables, int64_t isolates,
                    AtollError *error)
{
    if (isolates >= tunables->max_isolates)
        return error_set(error, "the server is full: max_isolates is %lld",
                         (long long)tunables->max_isolates);
    int64_t threads = machine_count_threads();
    return check_kernel("threads", threads + commons_sum(COMMON_THREADS), capacity->limits.threads,
                        error) &&
           check_kernel("memory mappings", estimate_mappings(capacity, threads, isolates),
                        capacity->limits.mappings, error);
}
