/* What the server accepts and shows about hibernation, with no isolate asleep. */
#include "tests/api/support/client.h"

#include <linux/magic.h>
#include <sys/vfs.h>

SERVER_TEST(hibernation, idle_seconds_is_a_whole_number_from_zero)
{
    server_start();
    expect_like(run("Hello", ""), "{'spec': {'idle_seconds': 30}}");
    expect_like(run("Hello", "'idle_seconds': null"), "{'spec': {'idle_seconds': 30}}");
    expect_like(run("Hello", "'idle_seconds': 0"), "{'spec': {'idle_seconds': 0}}");
    expect_like(run("Hello", "'idle_seconds': 6e1"), "{'spec': {'idle_seconds': 60}}");
    static const char *const wrong[] = {"-1", "0.5", "'30'", "false", "2147483648"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        const char *body = spec("Hello", text("'idle_seconds': %s", wrong[i]));
        expect_problem(call("POST", "/v1/isolates", body), 422,
                       "idle_seconds: must be a whole number from 0 to 2147483647");
    }
}

SERVER_TEST(hibernation, only_the_admin_hibernates_and_only_what_runs)
{
    server_start();
    const json_t *ended = run("Hello", "");
    expect_like(ended, "{'hibernated': false, 'resident_bytes': 0, 'hibernations': 0, 'wakes': 0}");
    const char *path = path_of(ended, "/hibernate");
    expect_problem(call("POST", path, NULL), 409, "is not running");
    expect_status(send_request((Request){"POST", path, .token = server.viewer_token}), 403);
    expect_status(call("GET", path, NULL), 405);
    expect_status(call("POST", "/v1/isolates/absent/hibernate", NULL), 404);
}

SERVER_TEST(hibernation, a_budget_of_zero_keeps_isolates_in_memory)
{
    server_start("--hibernation-bytes", "0");
    const json_t *isolate = load_ready("Script", "'args': ['keep:8', 'out:up', 'sleep']");
    expect_problem(call("POST", path_of(isolate, "/hibernate"), NULL), 507, "stays in memory: ");
    expect_like(view(isolate, ""), "{'state': 'running', 'hibernated': false, 'hibernations': 0}");
    expect_like(get("/v1/server"), "{'hibernation': {'isolates': 0, 'disk_bytes': 0}}");
}

static int64_t budget(void)
{
    return number_at(get("/v1/server"), "hibernation.max_bytes");
}

static void reload_with(const char *content)
{
    write_file("atoll.conf", content);
    kill(server.pid, SIGHUP);
}

SERVER_TEST(hibernation, the_budget_is_a_share_of_the_disk_until_it_is_set)
{
    write_file("atoll.conf", "");
    server_start("--config", "atoll.conf");
    struct statfs disk;
    cr_assert(statfs("data", &disk) == 0);
    int64_t share = budget();
    cr_assert(share > 0 && share <= INT64_C(64) << 30);
    cr_assert((uint64_t)share <= disk.f_blocks * (uint64_t)disk.f_frsize / 2);
    cr_assert(!!strstr(server_log(), "hibernation saves nothing") == (disk.f_type == TMPFS_MAGIC));

    reload_with("[server]\r\nHibernation-Bytes = 1.5 GiB\r\n");
    eventually(budget() == INT64_C(3) << 29);
    expect_part(get_text("/metrics"), "\natoll_hibernation_disk_max_bytes 1610612736\n");
    reload_with("hibernation_bytes = -1\n");
    eventually(strstr(server_log(), "hibernation_bytes: expected a size"));
    reload_with("");
    eventually(budget() == share);
}

SERVER_TEST(hibernation, the_metrics_are_there_before_any_isolate_sleeps)
{
    server_start();
    load_ready("Script", "'name': 'shop', 'idle_seconds': 0, 'args': ['out:up', 'sleep']");
    const char *metrics = get_text("/metrics");
    expect_part(metrics, "\natoll_isolates_hibernated 0\n");
    expect_part(metrics, "\natoll_isolate_hibernated{isolate=\"shop\"} 0\n");
    expect_part(metrics, "\natoll_wake_seconds_bucket{le=\"0.001\"} 0\n");
    expect_part(metrics, "{le=\"2.048\"} 0\natoll_wake_seconds_bucket{le=\"+Inf\"} 0\n");
}
