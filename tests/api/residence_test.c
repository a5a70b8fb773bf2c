/* The memory that quiet isolates give back, by the kernel's count. */
#include "tests/api/support/dozer.h"

#include <stdlib.h>

static int64_t server_bytes(void)
{
    const char *status = read_file(text("/proc/%d/status", server.pid), NULL);
    return strtoll(strstr(status, "RssAnon:") + strlen("RssAnon:"), NULL, 10) * 1024;
}

static bool is_near_truth(const json_t *isolate, int64_t bytes_without)
{
    int64_t truth = server_bytes() - bytes_without;
    return llabs(figure_of(isolate, "resident_bytes") - truth) < truth / 8 + 4 * MIB;
}

SERVER_TEST(residence, memory_goes_back_after_a_burst_and_the_figure_follows)
{
    server_start();
    unload(load_dozer(0, ""));
    int64_t empty = server_bytes();
    const json_t *isolate = load_dozer(0, "'keep:128', 'churn:1000'");
    cr_assert(dozer_ask(isolate, "drop") && dozer_ask(isolate, "keep:32"));
    cr_assert(server_bytes() > empty + 100 * MIB);
    eventually(server_bytes() < empty + 48 * MIB && is_near_truth(isolate, empty));
    expect_like(view(isolate, ""), "{'hibernations': 0}");

    expect_status(hibernate(isolate), 200);
    eventually(server_bytes() < empty + 8 * MIB && is_near_truth(isolate, empty));
    cr_assert(dozer_ask(isolate, "check"));
    eventually(figure_of(isolate, "resident_bytes") > 24 * MIB);
}

SERVER_TEST(residence, the_longest_idle_sleep_before_a_load_is_refused)
{
    enum { COUNT = 6 };
    server_start("--max-memory-bytes", "200m");
    const json_t *isolates[COUNT];
    for (int i = 0; i < COUNT; i++) {
        isolates[i] = load_dozer(3600, "'keep:40'");
        cr_assert(dozer_ask(isolates[i], "ping"), "%d: %s", i, logs_of(isolates[i]));
        /* One that has been quiet for less than a second is not yet idle. */
        sleep_ns(i == COUNT / 2 - 1 ? 2000 * MS : 0);
    }
    cr_assert(is_hibernated(isolates[0]) && !is_hibernated(isolates[COUNT - 1]));
    for (int i = 1; i < COUNT; i++)
        cr_assert(!is_hibernated(isolates[i]) || is_hibernated(isolates[i - 1]), "%d", i);
    for (int i = 0; i < COUNT; i++)
        cr_assert(dozer_ask(isolates[i], "check") && dozer_ask(isolates[i], "gc"));
    expect_part(get_text("/metrics"), "\natoll_memory_refusals_total 0\n");
}

SERVER_TEST(residence, a_large_heap_goes_to_disk_while_a_neighbour_answers)
{
    server_start();
    const json_t *neighbour = load_neighbour();
    const json_t *large = load_ready("Dozer", text("'idle_seconds': 1, 'vm_options': ['-Xmx2g'], "
                                                   "'args': ['keep:%d']",
                                                   is_full_run() ? 1024 : 160));
    int64_t longest = 0;
    for (int64_t since = now_ns(), last = since; !is_hibernated(large); last = now_ns()) {
        cr_assert(dozer_ask(neighbour, "churn:4") && last - since < 300000 * MS);
        longest = now_ns() - last > longest ? now_ns() - last : longest;
        sleep_ns(10 * MS);
    }
    cr_assert(longest < 3000 * MS);
    cr_assert(figure_of(large, "resident_bytes") < 16 * MIB && dozer_ask(large, "check"));
}
