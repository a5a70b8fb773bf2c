/* Several host threads start, inspect, hibernate and stop isolates at once, each at random moments,
 * while the limit on memory comes and goes. This is what scripts/sanitize --threads runs under
 * ThreadSanitizer. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum {
    HOSTS = 4,
    RUNS_EACH = 30,
    CACHE_BYTES = 64 << 10,
    LONGEST_LIFE_US = 20000,
    MOST_THREADS = 32
};

static _Atomic int hosts_done;
static _Atomic int runs;

static const struct {
    const char *main_class;
    const char *argument;
} programs[] = {
    {"Tidy", ""},
    {"Stubborn", "spin"},
    {"Stubborn", "respawn"},
    {"Stubborn", "thrash"},
    {"Stubborn", "defineClasses"},
    {"Stubborn", "flood"},
    {"Stubborn", "initializerDeadlock"},
    {"Stubborn", "finalizer"},
    {"Stubborn", "select"},
    {"Greedy", "droppedDeflaters"},
    {"Greedy", "threads"},
    {"Greedy", "stack"},
    {"Greedy", "heap"},
    {"Greedy", "directBuffers"},
    {"Greedy", "unsafeMemory"},
    {"Reckless", "useAfterFree"},
};

static void ignore_thread(__attribute__((unused)) void *context,
                          __attribute__((unused)) const AtollThread *thread)
{
}

static void run_one(unsigned *seed)
{
    static const char *const options[] = {"-Dfile.encoding=ISO-8859-1", "-Xgc:hibernate"};
    size_t choice = rand_r(seed) % COUNT_OF(programs);
    AtollSpec spec = host_spec(programs[choice].main_class, &programs[choice].argument);
    spec.limits.cpu_percent = rand_r(seed) % 2 * 50;
    spec.limits.threads = MOST_THREADS;
    spec.vm_options = (AtollStrings){options + rand_r(seed) % 2, rand_r(seed) % 3 > 0};
    AtollError error;
    Tenant tenant = {.isolate = atoll_isolate_start(&spec, NULL, &error)};
    if (!tenant.isolate) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
    AtollProfileId profile = ATOLL_PROFILE_OF_START;
    bool awaits_output = rand_r(seed) % 4;
    do
        usleep(rand_r(seed) % LONGEST_LIFE_US);
    while (host_poll(&tenant) && awaits_output && !*tenant.output);
    if (rand_r(seed) % 2) {
        atoll_profile_end(tenant.isolate, profile);
        profile = atoll_profile_begin(tenant.isolate);
    }
    if (rand_r(seed) % 2)
        atoll_isolate_hibernate(tenant.isolate, LONGEST_LIFE_US * INT64_C(1000), &error);
    if (rand_r(seed) % 2)
        atoll_isolate_collect(tenant.isolate, INT64_MAX, &(AtollCollection){0});
    if (rand_r(seed) % 2)
        atoll_isolate_threads(tenant.isolate, rand_r(seed) % LONGEST_LIFE_US * INT64_C(100),
                              ignore_thread, NULL);
    free(
        atoll_profile_read(tenant.isolate, profile, LONGEST_LIFE_US * INT64_C(1000), &(size_t){0}));
    atoll_isolate_name_stacks(tenant.isolate);
    atoll_info();
    host_unload(&tenant, rand_r(seed) % 2 * INT64_C(20000000));
    if (tenant.status.state == ATOLL_FAILED &&
        !strstr(tenant.status.limits_met, "max_memory_bytes")) {
        fprintf(stderr, "%s: %s\n", programs[choice].argument, tenant.status.reason);
        exit(EXIT_FAILURE);
    }
}

static void *run_many(void *argument)
{
    unsigned seed = (unsigned)(uintptr_t)argument;
    for (int i = 0; i < RUNS_EACH || !atoll_memory().refusals; i++, runs++)
        run_one(&seed);
    hosts_done++;
    return NULL;
}

/* In turn it is far off, near enough for relief, and low enough to refuse those that grow. */
static void vary_memory_limit(void)
{
    static const unsigned percents_of_use[] = {400, 125, 50};
    for (unsigned turn = 0; hosts_done < HOSTS; turn++) {
        AtollError error;
        uint64_t used = atoll_memory().used_bytes;
        if (!atoll_limit_memory(used / 100 * percents_of_use[turn % COUNT_OF(percents_of_use)],
                                &error)) {
            fprintf(stderr, "%s\n", error.message);
            exit(EXIT_FAILURE);
        }
        usleep(5 * LONGEST_LIFE_US);
    }
}

int main(void)
{
    char folder[] = "/tmp/atoll-parallel-XXXXXX";
    if (!mkdtemp(folder))
        return EXIT_FAILURE;
    host_init(CACHE_BYTES, folder);
    pthread_t hosts[HOSTS];
    for (uintptr_t i = 0; i < HOSTS; i++)
        if (pthread_create(&hosts[i], NULL, run_many, (void *)i) != 0)
            return EXIT_FAILURE;
    vary_memory_limit();
    for (size_t i = 0; i < HOSTS; i++)
        pthread_join(hosts[i], NULL);
    rmdir(folder);
    AtollPaging paging = atoll_paging();
    if (!paging.hibernations || paging.failures) {
        fprintf(stderr, "hibernation has not worked: %s\n", paging.last_failure);
        return EXIT_FAILURE;
    }
    printf("%d isolates came and went, with %llu hibernations, and memory was refused %llu times\n",
           runs, (unsigned long long)paging.hibernations,
           (unsigned long long)atoll_memory().refusals);
    return EXIT_SUCCESS;
}
