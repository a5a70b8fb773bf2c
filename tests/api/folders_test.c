/* The folders that programs have to themselves: how long they last, and how they go. */
#include "tests/api/support/keeper.h"

#include <poll.h>
#include <sys/stat.h>

SERVER_TEST(folders, a_folder_lasts_as_long_as_its_name)
{
    const char *second = "'restart': 'always', 'args': ['note:b', 'sleep']";
    server_start("--retention-age", "1ms");
    const json_t *first = expect_status(declare_keeper("shop", "'args': ['note:a', 'sleep']"), 201);
    const char *folder = text_at(note_of("shop"), "folder");

    expect_status(call("POST", "/v1/isolates/shop/restart?grace=0", NULL), 201);
    expect_diary("shop", "a.a.");
    expect_status(declare_keeper("shop", second), 200);
    expect_diary("shop", "a.a.b.");
    eventually(call("GET", path_of(first, ""), NULL).status == 404);
    server_end(SIGKILL);
    server_start();
    expect_diary("shop", "a.a.b.b.");
    server_end(SIGTERM);
    server_start();
    expect_like(note_of("shop"), text("{'folder': '%s', 'diary': 'a.a.b.b.b.'}", folder));

    expect_status(call("DELETE", "/v1/isolates/shop?grace=0", NULL), 200);
    cr_assert(entry_count("data/work") == 0);
    expect_status(declare_keeper("shop", second), 201);
    expect_diary("shop", "b.");
}

SERVER_TEST(folders, a_program_that_crashes_finds_its_files)
{
    server_start();
    load("Keeper", "'name': 'shop', 'restart': 'on-failure', 'args': ['note:a', 'crash']");
    eventually(strstr(get_text("/v1/isolates/shop/logs"), "a.a.a."));
}

SERVER_TEST(folders, the_next_server_keeps_those_without_a_restart_policy)
{
    const char *fields = "'name': 'shop', 'args': ['note:a', 'sleep']";
    server_start();
    load_ready("Keeper", fields);
    server_end(SIGTERM);
    server_start("--retention-age", "1ms");
    load("Keeper", fields);
    expect_diary("shop", "a.a.");
    server_end(SIGTERM);
    server_start();
    expect_status(declare_keeper("shop", fields), 201);
    expect_diary("shop", "a.a.a.");

    load("Sleeper", "'name': 'hasty'");
    server_end(SIGKILL);
    server_start();
    expect_like(get("/v1/isolates/hasty"), "{'state': 'failed', 'current': true}");
}

SERVER_TEST(folders, a_declared_program_keeps_its_own_while_it_is_declared)
{
    static const int endings[] = {SIGTERM, SIGKILL, SIGTERM};
    write_file("atoll.conf", "[program shop]\nclasspath = " PROGRAMS
                             "\nmain_class = Keeper\nargs = note:a sleep\n");
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        server_start("--config", "atoll.conf");
        expect_diary("shop", repeat("a.", i + 1));
        server_end(endings[i]);
    }
    server_start();
    expect_like(get("/v1/isolates?state=starting,running"), "{'total': 0}");
    server_end(SIGTERM);
    server_start("--config", "atoll.conf");
    expect_diary("shop", "a.a.a.a.");

    write_file("atoll.conf", "");
    kill(server.pid, SIGHUP);
    eventually(entry_count("data/work") == 0);
}

SERVER_TEST(folders, a_name_that_is_being_unloaded_starts_afresh)
{
    server_start();
    load_ready("Script",
               "'name': 'shop', 'args': ['hook:out:bye,sleep', 'touch:diary', 'touch:old',"
               " 'out:up', 'sleep']");
    int patient = raw_open(raw_head("DELETE", "/v1/isolates/shop?grace=1h", ""));
    eventually(strstr(get_text("/v1/isolates/shop/logs"), "bye"));
    expect_status(declare_keeper("shop", "'args': ['note:a', 'sleep']"), 201);
    expect_part(raw_read(patient, "}\n"), "\"unloaded\"");
    close(patient);
    cr_assert(entry_count(text_at(note_of("shop"), "folder")) == 1);
}

SERVER_TEST(folders, each_isolate_has_a_home)
{
    const char *variants[] = {"", "", text(", 'cwd': '%s'", scratch_path("cwd")),
                              text(", 'cwd': '%s', 'name': 'shop'", scratch_path("cwd"))};
    cr_assert(mkdir("cwd", 0700) == 0);
    server_start();
    /* No test may write to a real home. */
    const json_t *shown = run("Hello", "'vm_options': ['-XshowSettings:properties']");
    expect_part(logs_of(shown), text("user.home = %s/", scratch_path("data")));
    for (size_t i = 0; i < sizeof variants / sizeof *variants; i++)
        expect_diary(text_at(run("Keeper", text("'args': ['home:a']%s", variants[i])), "id"), "a.");
    expect_status(call("POST", "/v1/isolates/shop/restart", NULL), 201);
    expect_diary("shop", "a.a.");

    const json_t *chosen =
        run("Keeper",
            text("'args': ['home:b'], 'properties': {'user.home': '%s'}", scratch_path("cwd")));
    expect_text(read_file("cwd/diary", NULL), "b.");
    expect_like(chosen, "{'exit_code': 0}");
    unload(get("/v1/isolates/shop"));
    server_end(SIGTERM);
}

SERVER_TEST(folders, any_name_has_a_plain_folder_of_its_own)
{
    const char *names[] = {"my shop", "my:shop",        "my_shop",
                           "가게",    repeat("x", 255), repeat("x", 254)};
    server_start();
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        expect_status(declare_keeper(names[i], "'args': ['note:a']"), 201);
        expect_diary(names[i], "a.");
        const char *folder = strrchr(text_at(note_of(names[i]), "folder"), '/');
        cr_assert(strlen(folder) <= 65 && !strpbrk(folder, " :"), "%s", folder);
    }
}

SERVER_TEST(folders, a_deep_tree_goes_with_its_isolate)
{
    server_start();
    const json_t *isolate =
        run("Keeper", text("'args': ['nest:%d']", is_full_run() ? 25000 : 1500));
    expect_like(isolate, "{'exit_code': 0}");
    unload(isolate);
    cr_assert(entry_count("data/work") == 0);
}

SERVER_TEST(folders, what_a_crash_has_left_goes_at_the_next_start)
{
    server_start();
    run("Keeper", "'name': 'shop', 'args': ['nest:1500']");
    server_end(SIGKILL);
    cr_assert(rename("data/work/shop", "data/work/.trash-1") == 0);
    cr_assert(mkdir("data/work/77", 0700) == 0 && mkdir("data/artifacts/.77", 0700) == 0);
    write_file("data/work/77/file", "");
    write_file("data/artifacts/.77/a.jar", "");
    write_file("data/artifacts/.draft-123456", "");
    server_start();
    eventually(entry_count("data/work") == 0);
    cr_assert(entry_count("data/artifacts") == 1 && exists("data/artifacts/.1/.code"));
}

SERVER_TEST(folders, a_large_tree_holds_up_no_other_request)
{
    if (!is_full_run())
        cr_skip_test("needs --full");
    server_start();
    const json_t *litter = run("Keeper", "'args': ['litter:150000']");
    const json_t *neighbour = load_ready("Keeper", "'name': 'x', 'args': ['note:a', 'sleep']");
    int slow = raw_open(raw_head("DELETE", path_of(litter, ""), ""));
    eventually(!strcmp(text_at(view(litter, ""), "state"), "unloaded"));
    upload_version("a.jar", "1");
    unload(neighbour);
    cr_assert(poll(&(struct pollfd){slow, POLLIN, 0}, 1, 0) == 0, "the removal came first");
    expect_part(raw_read(slow, "}\n"), "\"unloaded\"");
    close(slow);
    cr_assert(entry_count("data/work") == 0);
}
