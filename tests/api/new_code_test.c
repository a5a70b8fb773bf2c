/* Code that changes under the same spec: it counts as a change, and can be rolled back. */
#include "tests/api/support/keeper.h"
#include "tests/api/support/shop.h"

#include <stdio.h>
#include <sys/stat.h>

static int port;

static void begin(void)
{
    server_start("--trial-time", "100ms");
    port = free_port();
}

static Reply deploy(const char *entry, const char *fields)
{
    return put_shop(
        "shop?wait_ready=150", text("'socket:%d'", port),
        text("'classpath': ['%s', '" PROGRAMS "'], 'restart': 'always'%s", entry, fields));
}

static const char *deployed_id(const char *entry, const char *fields)
{
    Reply reply = deploy(entry, fields);
    cr_assert(reply.status / 100 == 2, "%s", reply.body);
    return text_at(reply.json, "id");
}

static void crash_and_expect(const char *release)
{
    const char *id = text_at(get("/v1/isolates/shop"), "id");
    expect_text(fetch(port, "/exit"), "no answer");
    get("/v1/isolates/%s/wait", id);
    expect_text(fetch(port, "/"), release);
}

static void overwrite_jar(const char *fields)
{
    begin();
    write_release("app.jar", "1");
    const char *first = deployed_id("app.jar", fields);
    write_release("app.jar", "1");
    expect_text(deployed_id("app.jar", fields), first);

    write_release("app.jar", "2");
    expect_text(fetch(port, "/"), "1");
    cr_assert(strcmp(deployed_id("app.jar", fields), first) != 0);
    expect_text(fetch(port, "/"), "2");

    write_release("app.jar", "broken");
    expect_problem(deploy("app.jar", fields), 422, "IllegalStateException: a broken release");
    expect_text(fetch(port, "/"), "2");
    expect_problem(call("POST", "/v1/isolates/shop/restart", NULL), 422, "a broken release");
    crash_and_expect("2");
    server_end(SIGKILL);
    server_start("--trial-time", "100ms");
    expect_text(fetch(port, "/"), "2");

    write_release("app.jar", "3");
    expect_status(call("POST", "/v1/isolates/shop/restart", NULL), 201);
    expect_text(fetch(port, "/"), "3");
    unload(get("/v1/isolates/shop"));
    cr_assert(entry_count("data/artifacts") == 0);
}

SERVER_TEST(new_code, a_jar_at_the_same_path)
{
    overwrite_jar("");
}

SERVER_TEST(new_code, a_jar_at_the_same_path_under_start_first)
{
    overwrite_jar(", 'update': 'start-first'");
}

SERVER_TEST(new_code, a_restart_by_policy_takes_new_code_unless_it_fails)
{
    begin();
    write_release("app.jar", "1");
    deployed_id("app.jar", "");
    server_end(SIGTERM);
    write_release("app.jar", "broken");
    server_start("--trial-time", "100ms");
    expect_text(fetch(port, "/"), "1");
    expect_part(server_log(), "is rolled back");
}

SERVER_TEST(new_code, jars_that_are_gone_from_a_wildcard_or_behind_a_link_come_back)
{
    begin();
    const char *confined = runs_in_own_cells() ? "" : ", 'allow': {'read': []}";
    cr_assert(mkdir("one", 0700) == 0 && mkdir("two", 0700) == 0 && symlink("one", "live") == 0);
    write_release("one/app-1.jar", "1");
    deployed_id("live/*", confined);
    write_release("two/app-2.jar", "broken");
    cr_assert(unlink("live") == 0 && symlink("two", "live") == 0);
    cr_assert(unlink("one/app-1.jar") == 0 && rmdir("one") == 0);
    expect_problem(deploy("live/*", confined), 422, "a broken release");
    expect_text(fetch(port, "/"), "1");
}

SERVER_TEST(new_code, an_artifact)
{
    begin();
    static const char *const releases[] = {"1", "2", "broken"};
    static const int statuses[] = {201, 200, 422};
    for (size_t i = 0; i < 3; i++) {
        size_t size;
        write_release("app.jar", releases[i]);
        const char *jar = read_file("app.jar", &size);
        cr_assert(upload("app.jar", jar, size).status / 100 == 2);
        expect_status(deploy("artifact:app.jar", ""), statuses[i]);
        expect_text(fetch(port, "/"), i ? "2" : "1");
    }
    expect_status(call("DELETE", "/v1/artifacts/app.jar", NULL), 200);
    crash_and_expect("2");
}

SERVER_TEST(new_code, an_incumbent_keeps_its_artifact_through_a_failed_release)
{
    begin();
    static const char *const releases[] = {"1", "broken"};
    for (size_t i = 0; i < 2; i++) {
        size_t size;
        write_release("app.jar", releases[i]);
        const char *jar = read_file("app.jar", &size);
        expect_status(upload(text("%s.jar", releases[i]), jar, size), 201);
        expect_status(deploy(text("artifact:%s.jar", releases[i]), ", 'update': 'start-first'"),
                      i ? 422 : 201);
    }
    expect_status(call("DELETE", "/v1/artifacts/1.jar", NULL), 200);
    expect_status(call("POST", "/v1/isolates/shop/restart", NULL), 201);
    expect_text(fetch(port, "/"), "1");
}

SERVER_TEST(new_code, class_files_in_a_folder_count_but_data_there_does_not)
{
    begin();
    size_t size;
    const char *bytes = read_file(PROGRAMS "/Shop.class", &size);
    write_bytes("Shop.class", bytes, size);
    const char *first = deployed_id(".", "");
    write_file("release.txt", "data");
    write_bytes("Shop.class", bytes, size);
    expect_text(deployed_id(".", ""), first);

    write_bytes("Shop.class", bytes, size / 2);
    expect_problem(deploy(".", ""), 422, "ClassFormatError");
    write_file("release.txt", "newer data");
    expect_text(fetch(port, "/"), "newer data");
}

SERVER_TEST(new_code, programs_share_one_copy_and_keep_few)
{
    begin();
    for (int release = 1; release <= 4; release++) {
        write_release("app.jar", text("%d", release));
        deployed_id("app.jar", "");
    }
    const char *folder =
        text("data/artifacts/.%s/.code", text_at(get("/v1/isolates/shop"), "first_id"));
    cr_assert(entry_count(folder) == 3); /* Two jars, and the folder of classes. */
    const json_t *twin =
        open_shop("twin", "'socket:0'", "'classpath': ['app.jar', '" PROGRAMS "']");
    const char *copy = database_value(
        "SELECT code ->> '$.items[0].stamp' FROM isolates WHERE current AND name = 'shop'");
    struct stat status;
    cr_assert(stat(text("data/artifacts/.%s/.code/%s", text_at(twin, "id"), copy), &status) == 0);
    cr_assert(status.st_nlink == 2);
}

SERVER_TEST(new_code, sighup_replaces_and_rolls_back)
{
    port = free_port();
    write_release("app.jar", "1");
    write_file("atoll.conf",
               text("[server]\ntrial_time = 100ms\n[program shop]\nmain_class = Shop\n"
                    "classpath = app.jar:" PROGRAMS "\nargs = socket:8080\nports.8080 = %d\n"
                    "update = start-first\npriority = -3\nlabels.team = a b\n",
                    port));
    server_start("--config", "atoll.conf");
    eventually(!strcmp(fetch(port, "/"), "1"));
    expect_like(get("/v1/isolates/shop"), "{'spec': {'priority': -3, 'labels': {'team': 'a b'}}}");
    Traffic traffic;
    traffic_start(&traffic, port);
    write_release("app.jar", "2");
    kill(server.pid, SIGHUP);
    eventually(traffic.answers[2] > 0 && json_is_false(at(get("/v1/isolates/shop"), "on_trial")));
    write_release("app.jar", "broken");
    kill(server.pid, SIGHUP);
    eventually(strstr(server_log(), "runs the version before: Exception in thread"));
    traffic_end(&traffic);

    server_end(SIGTERM);
    server_start("--config", "atoll.conf");
    expect_text(fetch(port, "/"), "2");
    expect_like(get("/v1/isolates/shop"), "{'declared': true}");
    cr_assert_not(strstr(server_log(), "is rolled back"));
    kill(server.pid, SIGHUP);
    eventually(strstr(server_log(), "is rolled back"));

    server_end(SIGKILL);
    write_release("app.jar", "3");
    server_start("--config", "atoll.conf");
    eventually(!strcmp(fetch(port, "/"), "3"));
}

SERVER_TEST(new_code, a_folder_that_is_put_back_keeps_its_links_and_what_the_program_writes)
{
    begin();
    size_t size;
    const char *bytes = read_file(PROGRAMS "/Shop.class", &size);
    write_bytes("Shop.class", bytes, size);
    write_file("Generated.class", "old");
    cr_assert(symlink(PROGRAMS "/Shop$Task.class", "Shop$Task.class") == 0);
    const char *steps =
        text("'write:Generated.class', 'read:Generated.class', 'socket:%d', 'dial:%d'", port, port);
    open_shop("shop", steps, "'classpath': ['.']");
    write_bytes("Shop.class", bytes, size / 2);
    expect_problem(put_shop("shop", steps, "'classpath': ['.']"), 422, "runs the version before");
    expect_text(fetch(port, "/"), "none");
    expect_part(get_text("/v1/isolates/shop/logs"), "read its own\n");
}

SERVER_TEST(new_code, under_start_first_a_version_does_not_see_the_classes_of_the_next)
{
    begin();
    write_file("Late.class", "old");
    const json_t *shop = open_shop("shop", "'socket:0', 'await:go', 'read:Late.class'",
                                   "'classpath': ['.', '" PROGRAMS "'], 'update': 'start-first'");
    write_file("Late.class", "new");
    write_file("go", "");
    eventually(strstr(logs_of(shop), "read "));
    expect_part(logs_of(shop), "read old\n");
}

SERVER_TEST(new_code, a_rollback_grants_a_confined_program_nothing_that_links_lead_to)
{
    begin();
    cr_assert(mkdir("home", 0700) == 0 && mkdir("home/lib", 0700) == 0);
    write_file("secret", "secret");
    write_release("home/lib/app.jar", "1");
    cr_assert(symlink(scratch_path("secret"), "home/lib/planted.jar") == 0);
    for (int round = 0; round < 2; round++) {
        const char *step = round ? "exit:1" : text("read:%s", scratch_path("secret"));
        Reply reply = call("PUT", "/v1/isolates/shop?wait_ready=150",
                           spec("Shop", text("'cwd': '%s', 'classpath': ['lib/*', '" PROGRAMS
                                             "'], 'allow': {'read': []},"
                                             " 'args': ['%s', 'socket:%d']",
                                             scratch_path("home"), step, port)));
        expect_status(reply, round ? 422 : 201);
        expect_part(get_text("/v1/isolates/shop/logs"), "AccessDeniedException");
        expect_text(fetch(port, "/"), "1");
        cr_assert(unlink("home/lib/app.jar") == 0 &&
                  symlink(scratch_path("secret"), "home/lib/app.jar") == 0);
    }
}

SERVER_TEST(new_code, a_crash_soon_after_the_start_still_tries_new_code)
{
    begin();
    write_release("app.jar", "1");
    deployed_id("app.jar", "");
    write_release("app.jar", "broken");
    crash_and_expect("1");
}

/* Each way in which a version that has worked comes to start again, where it then waits. */
static void start_again(int way)
{
    cr_assert(unlink("go") == 0);
    const char *id = text_at(get("/v1/isolates/shop"), "id");
    if (way == 0 || way == 3) { /* The second time, its code is pinned. */
        expect_text(fetch(port, "/exit"), "no answer");
    } else if (way == 1) {
        expect_status(put_shop("shop?wait_ready=0", "'exit:1'", ""), 200);
    } else {
        server_end(SIGKILL);
        server_start("--trial-time", "100ms");
    }
    eventually(strcmp(text_at(get("/v1/isolates/shop"), "id"), id) != 0 &&
               strstr(get_text("/v1/isolates/shop/logs"), "waiting"));
}

SERVER_TEST(new_code, a_version_that_is_starting_again_is_still_gone_back_to)
{
    begin();
    const char *steps = text("'out:waiting', 'await:go', 'socket:%d'", port);
    for (int round = 0; round < 2; round++) {
        const char *fields = text("'classpath': ['app.jar', '" PROGRAMS "'], 'restart': 'always',"
                                  " 'update': '%s'",
                                  round ? "start-first" : "stop-first");
        write_file("go", "");
        write_release("app.jar", "1");
        open_shop("shop", steps, fields);
        for (int way = 0; way < 4; way++) {
            start_again(way);
            write_release("app.jar", "broken");
            const json_t *broken = expect_status(put_shop("shop?wait_ready=0", steps, fields), 200);
            expect_like(view(broken, "/wait"), "{'rolled_back': true}");
            write_file("go", "");
            expect_text(fetch(port, "/"), "1");
            eventually(json_is_true(at(get("/v1/isolates/shop"), "ready")));
        }
        unload(get("/v1/isolates/shop"));
    }
}
