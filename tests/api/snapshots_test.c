/* How the server keeps snapshots and hands them out. */
#include "tests/api/faulty_disk.h"
#include "tests/api/support/keeper.h"
#include "tests/api/support/shop.h"

#include <errno.h>
#include <glob.h>
#include <sys/stat.h>

#define WANTED "'snapshot': true, 'ports': {'8080': 0}"
#define STEPS "'version:1', 'out:booted', 'socket:8080'"

static int port_of(const json_t *isolate)
{
    return (int)number_at(isolate, "ports.0.host_port");
}

static json_t *open_version(const char *name, int version)
{
    return open_shop(name, text("'version:%d', 'out:booted', 'socket:8080'", version), WANTED);
}

static json_t *restart(const char *name)
{
    return expect_status(call("POST", text("/v1/isolates/%s/restart?wait_ready=150", name), NULL),
                         201);
}

static void expect_cold(const json_t *isolate, const char *note)
{
    expect_like(isolate, "{'ready': true, 'restored': false, 'restored_from': null}");
    expect_part(text_at(isolate, "snapshot_note"), note);
    expect_part(logs_of(isolate), "booted");
}

static void expect_restored(const json_t *isolate, const json_t *captured)
{
    expect_like(isolate, text("{'ready': true, 'restored': true, 'snapshot_note': null,"
                              " 'restored_from': '%s', 'snapshot_id': '%s'}",
                              text_at(captured, "id"), text_at(captured, "snapshot_id")));
    cr_assert(!strstr(logs_of(isolate), "booted"));
    expect_text(fetch(port_of(isolate), "/port"), "8080");
}

static const char *file_of(const json_t *isolate, const char *suffix)
{
    return text("data/snapshots/%s.%s", text_at(isolate, "snapshot_id"), suffix);
}

static void expect_no_files(void)
{
    glob_t found;
    eventually(!exists("data/snapshots") || entry_count("data/snapshots") == 0);
    cr_assert(glob("data/artifacts/.snapshot-*", 0, NULL, &found) == GLOB_NOMATCH);
}

static mode_t mode_of(const char *path)
{
    return status_of(path).st_mode & ALLPERMS;
}

SERVER_TEST(snapshots, later_runs_and_copies_resume_the_first)
{
    server_start();
    const json_t *first = open_version("shop", 1);
    expect_cold(first, "there is no snapshot of it yet");
    expect_like(get("/v1/snapshots"),
                text("{'items': [{'id': '%s', 'name': 'shop', 'isolate_id': '%s'}]}",
                     text_at(first, "snapshot_id"), text_at(first, "id")));
    cr_assert(mode_of("data/snapshots") == 0700 && mode_of(file_of(first, "snapshot")) == 0600 &&
              mode_of(file_of(first, "label")) == 0600);

    const json_t *second = restart("shop");
    expect_restored(second, first);
    expect_restored(open_shop("copy", STEPS, WANTED ", 'priority': 2, 'labels': {'a': 'b'}"),
                    first);
    expect_like(get("/v1/snapshots"), "{'total': 1}");
    expect_part(get_text("/metrics"), "\natoll_snapshot_restores_total 2\n");

    const json_t *account = view(second, "/startup");
    cr_assert(find_like(at(account, "causes"), "{'kind': 'restore'}"), "%s", show(account));
    expect_problem(call("GET", path_of(second, "/classes/Shop"), NULL), 404, "it was restored");
    expect_like(view(second, "/classpath"), "{'known': true, 'complete': false}");
    expect_part(show(view(second, "/trace")), "restored from a snapshot of isolate");
    expect_like(get("/v1/stats/compare?a=%s&b=%s", text_at(first, "id"), text_at(second, "id")),
                "{'a': {'restored': false}, 'b': {'restored': true}, 'counts': {'dropped': 0}}");

    unload(second);
    expect_cold(open_version("shop", 2), "its spec has changed");
    expect_like(view(second, ""), "{'state': 'unloaded', 'restored': true}");
}

SERVER_TEST(snapshots, each_rule_is_met_again)
{
    server_start();
    const char *rules[] = {"{'log': 'listening on'}", "{'port': 8080, 'path': '/health'}"};
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) {
        const char *name = text("shop%zu", i);
        const json_t *first = open_shop(name, STEPS, text(WANTED ", 'ready': %s", rules[i]));
        expect_restored(restart(name), first);
    }
}

SERVER_TEST(snapshots, a_run_that_is_never_ready_serves_and_is_not_kept)
{
    server_start();
    Reply reply = put_shop("shop?wait_ready=150", STEPS,
                           WANTED ", 'ready': {'log': 'never', 'timeout_seconds': 1}");
    const json_t *isolate = expect_status(reply, 201);
    eventually(size_at(view(isolate, ""), "ports") == 1);
    expect_text(fetch(port_of(view(isolate, "")), "/"), "1");
    expect_part(text_at(view(isolate, ""), "snapshot_note"), "it was not ready");
    expect_no_files();
}

SERVER_TEST(snapshots, they_outlast_the_server_and_its_database)
{
    server_start();
    const json_t *first = open_shop("shop", STEPS, WANTED ", 'restart': 'always'");
    eventually(number_at(get("/v1/server"), "store.pending_bytes") == 0);
    server_end(SIGKILL);
    server_start();
    eventually(json_is_true(at(get("/v1/isolates/shop"), "ready")));
    expect_restored(get("/v1/isolates/shop"), first);
    expect_like(view(first, ""), text("{'snapshot_id': '%s'}", text_at(first, "snapshot_id")));

    server_end(SIGTERM);
    cr_assert(unlink("data/atoll.db") == 0 && unlink("data/atoll.lock") == 0);
    server_start();
    expect_like(open_version("shop", 1), "{'restored': true, 'restored_from': null}");
}

SERVER_TEST(snapshots, one_that_is_deleted_lost_or_damaged_is_taken_again)
{
    server_start();
    const json_t *isolate = open_version("shop", 1);
    const char *path = text("/v1/snapshots/%s", text_at(isolate, "snapshot_id"));
    expect_status(send_request((Request){"DELETE", path, server.viewer_token, NULL, 0}), 403);
    expect_like(expect_status(call("DELETE", path, NULL), 200), "{'name': 'shop'}");
    expect_problem(call("DELETE", path, NULL), 404, "no snapshot has the id");
    expect_no_files();
    expect_cold(isolate = restart("shop"), "its snapshot was deleted");

    cr_assert(unlink(file_of(isolate, "snapshot")) == 0);
    expect_cold(isolate = restart("shop"), "has gone");

    cr_assert(truncate(file_of(isolate, "snapshot"), 100) == 0);
    expect_cold(isolate = restart("shop"), "damaged");
    eventually(entry_count("data/snapshots") == 2);

    server_end(SIGTERM);
    write_file(file_of(isolate, "label"), "{");
    server_start();
    expect_no_files();
    expect_cold(open_version("shop", 1), "damaged");
}

SERVER_TEST(snapshots, the_least_recently_used_make_room)
{
    write_file("atoll.conf", "");
    server_start("--config", "atoll.conf");
    const json_t *a = open_version("a", 1);
    open_version("b", 2);
    expect_restored(restart("a"), a);
    int64_t bytes = number_at(get("/v1/snapshots"), "size_bytes");
    write_file("atoll.conf", text("max_snapshot_bytes = %lld\n", (long long)bytes * 3 / 4));
    kill(server.pid, SIGHUP);
    eventually(number_at(get("/v1/snapshots"), "total") == 1);
    expect_like(get("/v1/snapshots"), "{'items': [{'name': 'a'}]}");
    expect_cold(restart("b"), "removed to keep within max_snapshot_bytes");
    expect_like(get("/v1/snapshots"), "{'items': [{'name': 'b'}]}");

    write_file("atoll.conf", "max_snapshot_bytes = 4k\n");
    kill(server.pid, SIGHUP);
    eventually(number_at(get("/v1/snapshots"), "total") == 0);
    expect_cold(restart("b"),
                "; no snapshot could be taken: it does not fit in max_snapshot_bytes");
    expect_no_files();
}

SERVER_TEST(snapshots, one_whose_run_fails_before_it_is_ready_is_dropped)
{
    server_start();
    open_shop("shop", STEPS, WANTED ", 'ready': {'port': 8080, 'path': '/second-fails'}");
    const json_t *second =
        expect_status(call("POST", "/v1/isolates/shop/restart?wait=150", NULL), 201);
    expect_like(second, "{'restored': true, 'exit_code': 3, 'ready_ns': null}");
    expect_cold(restart("shop"), "a run that resumed it failed before it was ready");
}

SERVER_TEST(snapshots, one_whose_runs_keep_crashing_at_once_is_dropped)
{
    server_start();
    const char *fields = "'snapshot': true, 'args': ['3']";
    run("Chooser", fields);
    int quick_crashes = 0;
    while (quick_crashes < 2 && number_at(get("/v1/snapshots"), "total") == 1) {
        int64_t since_ns = now_ns();
        expect_like(run("Chooser", fields), "{'restored': true, 'exit_code': 3}");
        quick_crashes = now_ns() - since_ns < 1000 * MS ? quick_crashes + 1 : 0;
    }
    expect_part(text_at(run("Chooser", fields), "snapshot_note"), "kept crashing at once");
}

SERVER_TEST(snapshots, one_that_is_taken_just_before_the_end_is_kept_also_in_a_cell)
{
    server_start();
    const char *places[] = {"null", "'apart'"};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *fields =
            text("'snapshot': true, 'args': ['0', '%zu'], 'cell': %s", i, places[i]);
        const json_t *first = run("Chooser", fields);
        const char *body = spec("Chooser", fields);
        const json_t *second =
            expect_status(call("POST", "/v1/isolates?wait=150&input=true", body), 201);
        expect_like(second, text("{'exit_code': 0, 'restored_from': '%s', 'snapshot_id': '%s'}",
                                 text_at(first, "id"), text_at(first, "snapshot_id")));
        expect_text(logs_of(second), "going on\n");
    }
}

SERVER_TEST(snapshots, one_holds_its_code_for_later_programs_and_is_in_no_backup)
{
    server_start();
    size_t size;
    const char *jar = read_file(APPS ".jar", &size);
    write_bytes("own.jar", jar, size);
    expect_status(upload("apps.jar", jar, size), 201);
    const char *body = text("{\"snapshot\": true, \"main_class\": \"Counter\", \"args\": "
                            "[\"8080\"], \"ports\": {\"8080\": 0},"
                            " \"classpath\": [\"artifact:apps.jar\", \"%s\"]}",
                            scratch_path("own.jar"));
    const json_t *first = expect_status(call("PUT", "/v1/isolates/a?wait_ready=150", body), 201);
    unload(first);
    expect_like(get("/v1/snapshots"), text("{'items': [{'code_bytes': %zu}]}", 2 * size));

    const json_t *second = expect_status(call("PUT", "/v1/isolates/b?wait_ready=150", body), 201);
    expect_like(second, "{'restored': true}");
    expect_text(fetch(port_of(second), "/"), "1\n");
    glob_t copies;
    cr_assert(glob("data/artifacts/.snapshot-*/*", 0, NULL, &copies) == 0 && copies.gl_pathc == 2);
    for (size_t i = 0; i < copies.gl_pathc; i++)
        cr_assert(status_of(copies.gl_pathv[i]).st_nlink > 1);
    globfree(&copies);

    atoll_output((const char *[]){"backup", "backup.db", NULL});
    const char *backup = read_file("backup.db", &size);
    cr_assert(!memmem(backup, size, ".snapshot", strlen(".snapshot")));
}

static DiskFaults *use_faulty_disk(void)
{
    return server_preload(FAULTY_DISK, FAULTY_DISK_FILE, &(DiskFaults){.last_failure = -1},
                          sizeof(DiskFaults));
}

SERVER_TEST(snapshots, a_full_disk_leaves_nothing)
{
    DiskFaults *faults = use_faulty_disk();
    server_start();
    faults->free_bytes = 1 << 20;
    expect_cold(open_version("shop", 1), "disk is too full");
    faults->free_bytes = 0;
    for (int sync = 1; sync <= 2; sync++) {
        faults->failing_snapshot_sync = faults->snapshot_syncs + sync;
        expect_cold(restart("shop"), "disk is too full");
        expect_no_files();
    }
    expect_like(get("/v1/snapshots"), "{'total': 0, 'size_bytes': 0}");
}

SERVER_TEST(snapshots, a_kill_during_a_save_leaves_nothing)
{
    DiskFaults *faults = use_faulty_disk();
    server_start();
    for (int sync = 1; sync <= 2; sync++) {
        faults->held_snapshot_sync = faults->snapshot_syncs + sync;
        const json_t *isolate = put_shop("shop", STEPS, WANTED).json;
        eventually(faults->snapshot_syncs == faults->held_snapshot_sync);
        expect_like(view(isolate, ""),
                    "{'ready': false, 'ready_note': 'its snapshot is being taken'}");
        server_end(SIGKILL);
        server_start();
        expect_no_files();
        unload(isolate);
    }
}

SERVER_TEST(snapshots, a_launch_waits_for_a_save_that_is_under_way)
{
    DiskFaults *faults = use_faulty_disk();
    server_start();
    faults->held_snapshot_sync = 1;
    const json_t *first = put_shop("shop", STEPS, WANTED).json;
    eventually(faults->snapshot_syncs == 1);
    const json_t *copy = expect_status(put_shop("copy?wait=100ms", STEPS, WANTED), 201);
    expect_like(copy, "{'state': 'starting', 'pid': null}");
    faults->held_snapshot_sync = 0;
    eventually(json_is_true(at(view(copy, ""), "ready")));
    expect_restored(view(copy, ""), view(first, ""));
}

SERVER_TEST(snapshots, a_command_cannot_have_one)
{
    server_start();
    expect_part(
        server_refusal_with((const char *[]){"java", "--snapshot", "-cp", APPS, "Hello", NULL}),
        "snapshot: a command has its client's streams");
}
