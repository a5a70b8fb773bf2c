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
        "{'name': 'shop', 'state': 'failed', 'current': false, 'classes_loaded': 24}",
        "{'name': null, 'state': 'failed', 'spec': {'restart': 'on-failure'}}",
        "{'name': 'plain', 'state': 'failed', 'current': true}",
    };
    for (size_t id = 1; id <= sizeof runs / sizeof *runs; id++) {
        const json_t *isolate = get("/v1/isolates/%zu", id);
        expect_like(isolate, runs[id - 1]);
        expect_like(isolate, "{'hibernated': false, 'wakes': 0, 'spec': {'idle_seconds': 30}}");
        expect_part(logs_of(isolate), text("/var/lib/atoll/work/%zu\"", id));
        expect_like(
            view(isolate, "/classes/Keeper"),
            "{'state': 'initialized', 'source': 'file:/var/lib/atoll/artifacts/keeper.jar'}");
        expect_like(view(isolate, "/classes/java.lang.String"), "{'origin': 'template'}");
    }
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
