/* A disk that does not take an isolate's memory. */
#include "tests/api/support/dozer.h"

#include <errno.h>
#include <sys/resource.h>

/* Less than the ten seconds after which an isolate is given up as stuck. */
#define PROMPT_NS (8000 * MS)

static void expect_refusal(const json_t *isolate, const char *cause)
{
    expect_problem(hibernate(isolate), 507, cause);
    expect_like(view(isolate, ""), "{'state': 'running', 'hibernated': false}");
    cr_assert(dozer_ask(isolate, "check") && dozer_ask(isolate, "reflect"));
}

static void expect_sleep(const json_t *isolate)
{
    expect_like(expect_status(hibernate(isolate), 200), "{'hibernated': true}");
    cr_assert(dozer_ask(isolate, "check") && dozer_ask(isolate, "keep:1"));
}

SERVER_TEST(failed_writes, it_stays_awake_and_whole)
{
    PagingFaults *faults = use_faulty_paging();
    server_start();
    const json_t *isolate = load_dozer(0, STOCK);
    /* The second round finds files that already hold most of its memory. */
    for (int round = 0; round < 2; round++) {
        faults->write_error = ENOSPC;
        expect_refusal(isolate, "No space left");
        faults->write_error = 0;
        faults->sync_error = EIO;
        expect_refusal(isolate, "Input/output error");
        faults->sync_error = 0;
        faults->is_full = true;
        expect_refusal(isolate, "less than 256 MiB left");
        faults->is_full = false;
        expect_sleep(isolate);
    }
    cr_assert(dozer_ask(isolate, "gc") && dozer_ask(isolate, "check"));
}

SERVER_TEST(failed_writes, a_limit_on_the_size_of_files_is_only_a_failure)
{
    server_start();
    const json_t *isolate = load_dozer(0, "'keep:96'");
    struct rlimit earlier;
    cr_assert(prlimit(server.pid, RLIMIT_FSIZE, NULL, &earlier) == 0);
    prlimit(server.pid, RLIMIT_FSIZE, &(struct rlimit){64 * MIB, earlier.rlim_max}, NULL);
    expect_refusal(isolate, "File too large");
    cr_assert(json_array_size(paging_files()) == 0);
    prlimit(server.pid, RLIMIT_FSIZE, &earlier, NULL);
    expect_sleep(isolate);
}

SERVER_TEST(failed_writes, a_lowered_budget_harms_no_sleeper)
{
    write_file("atoll.conf", "");
    server_start("--config", "atoll.conf");
    const json_t *first = load_dozer(0, STOCK);
    const json_t *second = load_dozer(0, "'keep:4'");
    expect_status(hibernate(first), 200);
    write_file("atoll.conf", "hibernation_bytes = 8m\n");
    kill(server.pid, SIGHUP);
    eventually(server_figure("hibernation.max_bytes") == 8 * MIB);
    expect_refusal(second, "hibernation_bytes");
    cr_assert(dozer_ask(first, "check") && dozer_ask(first, "reflect"));
    unload(first);
    eventually(hibernate(second).status == 200);
}

SERVER_TEST(failed_writes, it_tries_seldom_and_sleeps_once_there_is_room)
{
    PagingFaults *faults = use_faulty_paging();
    faults->write_error = ENOSPC;
    server_start();
    const json_t *isolate = load_dozer(1, "'keep:8'");
    eventually(server_figure("hibernation.failures") > 0);
    int64_t since = now_ns();
    sleep_ns(1500 * MS);
    int64_t failures = server_figure("hibernation.failures");
    cr_assert(failures <= 2 + (now_ns() - since) / (1000 * MS));
    expect_like(get("/v1/server"), "{'hibernation': {'isolates': 0}}");
    faults->write_error = 0;
    eventually(is_hibernated(isolate));
    cr_assert(dozer_ask(isolate, "check"));
}

static void hang_beside_neighbours(PagingFaults *faults, _Atomic int *error)
{
    *error = PAGING_HANGS;
    server_start();
    const json_t *neighbour = load_neighbour();
    const json_t *isolate = load_dozer(1, "'keep:8'");
    eventually(faults->calls_hanging);
    int asked = raw_open(raw_head("POST", path_of(neighbour, "/hibernate"), ""));

    cr_assert(dozer_ask(isolate, "gc") && dozer_ask(isolate, "check"));
    cr_assert(dozer_ask(neighbour, "check"));
    expect_status(call("POST", path_of(isolate, "/gc"), NULL), 200);
    get_text("/metrics");
    expect_like(run("Hello", ""), "{'exit_code': 0}");
    int64_t since = now_ns();
    expect_like(unload(isolate), "{'state': 'unloaded', 'reason': null}");
    expect_like(unload(neighbour), "{'state': 'unloaded', 'reason': null}");
    cr_assert(now_ns() - since < PROMPT_NS);
    raw_read(asked, "HTTP/1.1 409");
    close(asked);

    *error = 0;
    eventually(json_array_size(paging_files()) == 0);
    expect_sleep(load_dozer(0, "'keep:8'"));
}

SERVER_TEST(failed_writes, a_write_that_hangs_holds_nobody_up)
{
    PagingFaults *faults = use_faulty_paging();
    hang_beside_neighbours(faults, &faults->write_error);
}

SERVER_TEST(failed_writes, a_sync_that_hangs_holds_nobody_up)
{
    PagingFaults *faults = use_faulty_paging();
    hang_beside_neighbours(faults, &faults->sync_error);
}
