/* max_memory_bytes holds for the isolates that are running. */
#include "tests/api/support/client.h"

#include <stdlib.h>

#define MIB (INT64_C(1) << 20)

enum { LEAKERS = 6 };

static int64_t status_bytes(const char *label)
{
    const char *status = read_file(text("/proc/%d/status", server.pid), NULL);
    return strtoll(strstr(status, label) + strlen(label), NULL, 10) * 1024;
}

static int64_t used_bytes(void)
{
    return number_at(get("/v1/server"), "memory.used_bytes");
}

static void set_budget(int64_t bytes)
{
    write_file("atoll.conf", text("[server]\nmax_memory_bytes = %lld\n", (long long)bytes));
    kill(server.pid, SIGHUP);
    eventually(number_at(get("/v1/server"), "memory.max_bytes") == bytes);
}

/* The budget is so much more than the empty server uses. Returns it. */
static int64_t start_with_room(int64_t bytes)
{
    write_file("atoll.conf", "");
    server_start("--config", "atoll.conf");
    run("Hello", "");
    int64_t budget = used_bytes() + bytes;
    set_budget(budget);
    return budget;
}

static const char *await_output(const json_t *isolate)
{
    const char *path = path_of(isolate, "/logs?stream=stdout");
    eventually(strchr(get_text("%s", path), '\n'));
    return get_text("%s", path);
}

static void expect_health(const char *status)
{
    eventually(!strcmp(text_at(get("/healthz"), "status"), status));
}

static void leak_beside_a_steady_program(const char *way)
{
    int64_t budget = start_with_room(192 * MIB);
    json_t *steady =
        load_ready("Leaker", text("'args': ['steady', '6', '%s']", scratch_path("end")));
    json_t *leakers[LEAKERS];
    for (int i = 0; i < LEAKERS; i++)
        leakers[i] = load("Leaker", text("'args': ['%s', '200', '%s'], 'idle_seconds': 0", way,
                                         scratch_path("leak")));
    write_file("leak", "");
    for (int i = 0; i < LEAKERS; i++) {
        expect_text(await_output(leakers[i]), "refused\n");
        expect_like(view(leakers[i], ""), "{'limits_met': ['max_memory_bytes']}");
    }
    int64_t peak = status_bytes("VmHWM:") - status_bytes("RssFile:");
    cr_assert(peak < budget + budget / 4, "%lld MiB", (long long)(peak / MIB));
    expect_like(get("/healthz"), "{'status': 'degraded'}");
    expect_part(text_at(get("/healthz"), "detail"), "max_memory_bytes");
    cr_assert(!strstr(get_text("/metrics"), "\natoll_memory_refusals_total 0\n"));

    write_file("end", "");
    expect_like(view(steady, "/wait"), "{'exit_code': 0, 'limits_met': []}");
    expect_text(logs_of(steady), "done\n");
}

SERVER_TEST(memory, heaps_that_leak_are_refused_and_a_steady_one_is_not)
{
    leak_beside_a_steady_program("small");
}

SERVER_TEST(memory, direct_buffers_count)
{
    leak_beside_a_steady_program("direct");
}

SERVER_TEST(memory, pages_count_before_they_are_touched)
{
    leak_beside_a_steady_program("untouched");
}

SERVER_TEST(memory, nurseries_count_with_the_room_to_copy_them)
{
    int64_t budget = start_with_room(384 * MIB);
    json_t *leakers[LEAKERS];
    for (int i = 0; i < LEAKERS; i++)
        leakers[i] = load("Leaker", text("'args': ['turn', '200', '%s'], 'idle_seconds': 0",
                                         scratch_path("leak")));
    for (int i = 0; i < LEAKERS; i++)
        eventually(strstr(logs_of(leakers[i]), "busy\n"));
    write_file("leak", "");
    for (int i = 0; i < LEAKERS; i++)
        expect_text(await_output(leakers[i]), "refused\n");
    int64_t peak = status_bytes("VmHWM:") - status_bytes("RssFile:");
    cr_assert(peak < budget + budget / 8, "%lld MiB", (long long)(peak / MIB));
}

SERVER_TEST(memory, threads_that_leak_leave_room_for_a_newcomer)
{
    start_with_room(20 * MIB);
    json_t *leaker = load("Leaker", "'args': ['threads', '4000']");
    eventually(json_array_size(json_object_get(view(leaker, ""), "limits_met")));
    expect_like(run("Hello", ""), "{'exit_code': 0}");
}

SERVER_TEST(memory, what_pipes_can_hold_counts)
{
    start_with_room(32 * MIB);
    json_t *leaker = run("Leaker", "'args': ['pipes', '1500']");
    expect_like(leaker, "{'exit_code': 0, 'limits_met': ['max_memory_bytes']}");
    expect_part(logs_of(leaker), "No buffer space available");
}

SERVER_TEST(memory, an_idle_neighbours_garbage_goes_first)
{
    start_with_room(160 * MIB);
    json_t *idle = load_ready("Leaker", "'args': ['drop', '90']");
    expect_text(logs_of(idle), "done\n");
    expect_text(await_output(load("Leaker", "'args': ['small', '90']")), "done\n");
    expect_like(get("/healthz"), "{'status': 'ok'}");
}

/* Near the limit, beside garbage that was still in use when its isolate was last collected. */
static void run_beside_new_garbage(const char *fields)
{
    start_with_room(256 * MIB);
    json_t *idle = load_ready("Leaker", "'args': ['lend', '90']");
    set_budget(used_bytes() * 5 / 4);
    eventually(strstr(logs_of(idle), "dropped\n"));
    expect_like(run("Leaker", fields), "{'exit_code': 0}");
}

SERVER_TEST(memory, garbage_makes_way_for_threads)
{
    run_beside_new_garbage("'args': ['threads', '1000']");
}

SERVER_TEST(memory, garbage_makes_way_for_stacks)
{
    run_beside_new_garbage("'args': ['frames', '800000'], 'vm_options': ['-Xint']");
}

SERVER_TEST(memory, cached_classes_go_before_a_load_is_refused)
{
    start_with_room(96 * MIB);
    for (int i = 0; i < 5; i++) {
        json_t *isolate = run("Greed", text("'args': ['rules', '20000', '%d']", i));
        expect_like(isolate, "{'exit_code': 0, 'limits_met': []}");
    }
    expect_like(run("Hello", ""), "{'exit_code': 0}");
}

SERVER_TEST(memory, a_full_server_refuses_newcomers_but_restarts_its_own)
{
    start_with_room(256 * MIB);
    json_t *hoarder = load_ready("Leaker", "'args': ['small', '64'], 'idle_seconds': 0");
    load_ready("Script", text("'name': 'shop', 'restart': 'always', 'args': ['out:up', 'await:%s']",
                              scratch_path("end")));
    set_budget(64 * MIB);
    expect_problem(call("POST", "/v1/isolates", spec("Hello", "")), 503, "max_memory_bytes");
    expect_health("degraded");

    write_file("end", "");
    eventually(number_at(get("/v1/isolates/shop"), "restarts") > 1);
    expect_like(view(hoarder, ""), "{'state': 'running', 'limits_met': []}");
    unload(hoarder);
    expect_health("ok");
    expect_like(run("Hello", ""), "{'exit_code': 0}");
}

SERVER_TEST(memory, loads_that_wait_for_room_are_all_answered)
{
    enum { LOADS = 20 };
    start_with_room(256 * MIB);
    load_ready("Leaker", "'args': ['small', '64'], 'idle_seconds': 0");
    set_budget(32 * MIB);
    const char *body = spec("Hello", "");
    const char *head =
        raw_head("POST", "/v1/isolates", text("Content-Length: %zu\r\n", strlen(body)));
    int loads[LOADS];
    for (int i = 0; i < LOADS; i++)
        loads[i] = raw_open(text("%s%s", head, body));
    expect_like(get("/v1/isolates?state=running"), "{'total': 1}");
    for (int i = 0; i < LOADS; i++) {
        expect_part(raw_read(loads[i], "}"), "the server is full");
        close(loads[i]);
    }
}

SERVER_TEST(memory, a_declared_program_fails_if_no_room_can_be_made)
{
    start_with_room(256 * MIB);
    load_ready("Leaker", "'args': ['small', '64'], 'idle_seconds': 0");
    write_file("atoll.conf", "max_memory_bytes = 32m\n[program late]\njar = " APPS ".jar\n");
    kill(server.pid, SIGHUP);
    eventually(strstr(server_log(), "cannot start late: the server is full"));
    const json_t *late = get("/v1/isolates/late/wait");
    expect_like(late, "{'state': 'failed'}");
    expect_part(text_at(late, "reason"), "max_memory_bytes");
}

SERVER_TEST(memory, an_idle_isolate_hibernates_before_a_load_is_refused)
{
    start_with_room(512 * MIB);
    const json_t *idle =
        load_ready("Script", "'idle_seconds': 3600, 'args': ['keep:128', 'out:up', 'sleep']");
    sleep_ns(3000 * MS);
    set_budget(used_bytes() - 32 * MIB);
    expect_like(run("Hello", ""), "{'exit_code': 0}");
    expect_like(view(idle, ""), "{'state': 'running', 'hibernated': true}");
}

SERVER_TEST(memory, retained_sizes_are_refused_when_there_is_no_room_for_them)
{
    int64_t budget = start_with_room(160 * MIB);
    const json_t *isolate = load_ready("Dumper", "'args': ['3000'], 'idle_seconds': 0");
    const json_t *heap = view(isolate, "/heap?limit=1");
    expect_part(text_at(heap, "retained_error"), "MiB of memory: that would bring the server near");
    expect_like(heap, "{'retained_bytes': null, 'items': [{'instances': 3000000}]}");

    set_budget(budget + 512 * MIB);
    expect_like(view(isolate, "/heap?limit=1"),
                "{'retained_error': null, 'items': [{'retained_bytes': 48000000}]}");
    eventually(used_bytes() < budget);
}
