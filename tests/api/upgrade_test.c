/* A data directory that release 0.1.0 wrote. released/make says what is in it. */
#include "tests/api/support/keeper.h"

#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>

static void unpack_release(void)
{
    static char archive[] = SOURCE_DIR "/tests/api/released/data.tar.gz";
    char *words[] = {"tar", "-x", "--no-same-owner", "-C", "data", "-f", archive, NULL};
    pid_t pid;
    int status;
    cr_assert(mkdir("data", 0700) == 0);
    cr_assert(posix_spawnp(&pid, "tar", NULL, NULL, words, environ) == 0);
    cr_assert(waitpid(pid, &status, 0) == pid && status == 0);
    write_file("atoll.conf",
               "[program declared]\njar = artifact:keeper.jar\nargs = note:declared sleep\n");
}

static void expect_history(void)
{
    static const char *const runs[] = {
        "{'name': null, 'state': 'exited', 'exit_code': 0, 'current': false}",
        "{'name': 'gone', 'state': 'unloaded', 'current': false}",
        "{'name': 'ended job', 'state': 'exited', 'current': true}",
        "{'name': 'declared', 'state': 'failed', 'declared': true, 'current': false}",
        "{'name': 'shop', 'state': 'failed', 'current': false, 'classes_loaded': 5}",
        "{'name': null, 'state': 'failed', 'spec': {'restart': 'on-failure'}}",
        "{'name': 'plain', 'state': 'failed', 'current': true}",
    };
    for (size_t id = 1; id <= sizeof runs / sizeof *runs; id++) {
        const json_t *isolate = get("/v1/isolates/%zu", id);
        expect_like(isolate, runs[id - 1]);
        expect_like(isolate, "{'hibernated': false, 'wakes': 0, 'spec': {'idle_seconds': 30}}");
        expect_like(isolate,
                    "{'restored': false, 'restored_from': null, 'spec': {'snapshot': false}}");
        expect_like(isolate, "{'ready': false, 'ready_ns': null, 'ports': [],"
                             " 'spec': {'ready': {'port': null, 'timeout_seconds': 120}}}");
        expect_part(logs_of(isolate), text("/var/lib/atoll/work/%zu\"", id));
        expect_like(
            view(isolate, "/classes/Keeper"),
            "{'state': 'initialized', 'source': 'file:/var/lib/atoll/artifacts/keeper.jar'}");
        expect_like(view(isolate, "/classes/Keeper"), "{'thread_id': null, 'stack': []}");
        expect_problem(call("GET", path_of(isolate, "/startup"), NULL), 404, "an older Atoll");
        cr_assert(size_at(view(isolate, "/trace"), "traceEvents") > 2);
        expect_like(view(isolate, "/classpath"), "{'known': false, 'items': []}");
        expect_like(view(isolate, "/classes/java.lang.String"), "{'origin': 'template'}");
    }
    expect_text(database_value("SELECT count(*) FROM runs WHERE id <= 7 AND ready_ms IS NULL"),
                "7");
    expect_text(database_value("PRAGMA integrity_check"), "ok");
}

static void expect_programs(void)
{
    expect_text(server.admin_token, "admin-token-of-the-release");
    expect_text(server.viewer_token, "viewer-token-of-the-release");
    expect_like(get("/v1/artifacts"), "{'total': 1, 'items': [{'name': 'keeper.jar'}]}");
    expect_diary("declared", "declared.declared.");
    expect_diary("shop", "shop.shop.");
    expect_like(get("/v1/isolates/shop"), "{'restarts': 1, 'spec': {'env': {'KEY': 'secret'}}}");
    const json_t *alive = at(get("/v1/isolates?state=starting,running"), "items");
    cr_assert(json_array_size(alive) == 3);
    expect_diary(text_at(find_like(alive, "{'name': null}"), "id"), "supervised.");

    expect_status(call("GET", "/v1/isolates/gone", NULL), 404);
    expect_status(call("POST", "/v1/isolates", spec("Hello", "'name': 'plain'")), 409);
    expect_status(call("POST", "/v1/isolates/plain/restart", NULL), 201);
    expect_diary("plain", "plain.plain.");
    expect_status(call("POST", "/v1/isolates/ended%20job/restart", NULL), 201);
    expect_diary("ended job", "ended.ended.");
}

SERVER_TEST(upgrade, a_released_data_directory_opens_whole)
{
    unpack_release();
    server_start("--config", "atoll.conf", "--retention-age", "0");
    expect_history();
    expect_programs();
    expect_text(read_file("data/work/1/diary", NULL), "unnamed.");
    server_end(SIGTERM);

    server_start("--config", "atoll.conf", "--retention-age", "1ms");
    eventually(call("GET", "/v1/isolates/5", NULL).status == 404 && !exists("data/work/1"));
    expect_diary("shop", "shop.shop.shop.");
}

/* The release had lower default limits, so the new spec repeats the stored ones. */
SERVER_TEST(upgrade, a_stored_spec_equals_a_new_one_that_means_the_same)
{
    unpack_release();
    database_value("UPDATE isolates SET spec = json_set(spec, '$.env.idle_seconds', '5',"
                   " '$.stdin', json('\"a\\u0000b\"')) WHERE id = 3");
    server_start("--retention-age", "0");
    const char *same = text("{'jar': 'artifact:keeper.jar', 'args': ['note:ended'], 'limits': %s,"
                            " 'env': {'idle_seconds': '5'}, 'stdin': 'a\\u0000b'}",
                            show(at(get("/v1/isolates/3"), "spec.limits")));
    expect_like(expect_status(call("PUT", "/v1/isolates/ended%20job", show(parse(same))), 200),
                "{'id': '3'}");
    server_end(SIGTERM);
}

SERVER_TEST(upgrade, a_stored_spec_can_be_put_back_as_it_is)
{
    static const char *const changes[][2] = {
        {"'$.limits.heap_bytes', 512 << 20", "536870912"},
        {"'$.limits.heap_bytes', NULL, '$.vm_options', json_array('-Xmx32m')", "null"},
        {"'$.vm_options', json_array('-Xss2m')", "null"},
        {"'$.env.JAVA_TOOL_OPTIONS', '-ea -Xss2m'", "null"},
    };
    static const int ids[] = {3, 5, 6, 7};
    unpack_release();
    for (size_t i = 0; i < 4; i++)
        database_value("UPDATE isolates SET spec = json_set(spec, %s) WHERE id = %d", changes[i][0],
                       ids[i]);
    server_start("--retention-age", "0");
    for (size_t i = 0; i < 4; i++)
        expect_like(get("/v1/isolates/%d", ids[i]),
                    text("{'spec': {'limits': {'stack_bytes': %s}}}", changes[i][1]));
    static const char *const paths[] = {"/v1/isolates/ended%20job", "/v1/isolates/shop",
                                        "/v1/isolates/plain"};
    for (size_t i = 0; i < 3; i++) {
        const json_t *before = get("%s", paths[i]);
        const json_t *after = expect_status(call("PUT", paths[i], show(at(before, "spec"))), 200);
        expect_text(text_at(after, "id"), text_at(before, "id"));
    }
    server_end(SIGTERM);
}

SERVER_TEST(upgrade, a_backup_from_before_it_restores_whole)
{
    unpack_release();
    cr_assert(mkdir("new", 0700) == 0);
    atoll_output((const char *[]){"backup", "new/atoll.db", NULL});
    setenv("ATOLL_DATA_DIR", scratch_path("new"), true);
    server_start("--config", "atoll.conf", "--retention-age", "0");
    expect_history();
    expect_programs();
}

SERVER_TEST(upgrade, a_backup_from_before_it_can_replace_a_later_database)
{
    unpack_release();
    atoll_output((const char *[]){"backup", "backup.db", NULL});
    server_start("--config", "atoll.conf", "--retention-age", "0");
    expect_diary("shop", "shop.shop.");
    server_end(SIGTERM);
    cr_assert(rename("backup.db", "data/atoll.db") == 0);
    server_start("--config", "atoll.conf", "--retention-age", "0");
    expect_diary("shop", "shop.shop.shop.");
    server_end(SIGTERM);
}
