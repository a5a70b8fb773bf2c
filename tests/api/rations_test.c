/* Programs that leak what the kernel limits for the whole process, beside a modest one. */
#include "tests/api/support/client.h"

#include <stdlib.h>
#include <sys/resource.h>

enum { GREEDY = 10000000, MODEST_THREADS = 8, MODEST_MAPPINGS = 20 };

static const char *count_of(const json_t *hog)
{
    return get_text("%s", path_of(hog, "/logs?stream=stdout"));
}

/* How many of them it got. */
static long take(json_t **hog, const char *what, long wanted, long bytes_each)
{
    *hog = load("Hog", text("'args': ['%s', '%ld', '%ld']", what, wanted, bytes_each));
    eventually(strchr(count_of(*hog), '\n'));
    return strtol(count_of(*hog), NULL, 10);
}

static void expect_room_for_the_modest(void)
{
    json_t *modest = NULL;
    cr_assert_eq(take(&modest, "threads", MODEST_THREADS, 0), MODEST_THREADS);
    cr_assert_eq(take(&modest, "mappings", MODEST_MAPPINGS, 5000), MODEST_MAPPINGS);
    cr_assert_eq(size_at(view(modest, ""), "limits_met"), 0);
}

static void expect_met(const json_t *hog, const char *limit)
{
    eventually(strstr(show(at(view(hog, ""), "limits_met")), limit));
}

static long kernel_mappings(void)
{
    char line[32] = "";
    FILE *file = fopen("/proc/sys/vm/max_map_count", "re");
    cr_assert(file && fgets(line, sizeof line, file));
    fclose(file);
    return strtol(line, NULL, 10);
}

SERVER_TEST(rations, mappings_are_refused_to_the_greedy_first)
{
    long limit = kernel_mappings();
    if (limit > 100000)
        cr_skip_test("vm.max_map_count is too high to reach in good time");
    server_start();
    json_t *first = NULL;
    long alone = take(&first, "mappings", GREEDY, 3 * 4096);
    cr_assert(alone > limit / 2 && alone < limit, "%ld of %ld", alone, limit);
    expect_met(first, "vm.max_map_count");
    for (int i = 0; i < 8; i++) {
        json_t *next = NULL;
        cr_assert(take(&next, "mappings", GREEDY, 4096) < alone / 10);
    }
    expect_room_for_the_modest();

    unload(first);
    cr_assert_eq(take(&first, "mappings", limit / 10, 4096), limit / 10);
}

SERVER_TEST(rations, large_mappings_leave_addresses_for_others)
{
    server_start();
    json_t *hog = NULL;
    cr_assert(take(&hog, "mappings", GREEDY, INT32_MAX) > 100);
    expect_room_for_the_modest();
}

SERVER_TEST(rations, threads_are_refused_to_the_greedy_first)
{
    enum { LIMIT = 600 };
    if (geteuid() != 0)
        cr_skip_test("ulimit -u would also count this user's other processes");
    cr_assert(setrlimit(RLIMIT_NPROC, &(struct rlimit){LIMIT, LIMIT}) == 0);
    server_start();
    json_t *hog = NULL;
    long total = take(&hog, "threads", LIMIT, 0);
    cr_assert(total > LIMIT / 2, "%ld", total);
    for (int i = 0; i < 4; i++)
        total += take(&hog, "threads", LIMIT, 0);
    cr_assert(total < LIMIT, "%ld", total);
    expect_met(hog, "the kernel's threads");
    expect_part(logs_of(hog), "ulimit -u");
    expect_room_for_the_modest();
}
