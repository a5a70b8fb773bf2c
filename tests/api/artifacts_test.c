/* What uploads and deletions do to the programs that use an artifact, and damaged jars. */
#include "tests/api/support/keeper.h"

#include <stdlib.h>

/* The jar is opened only when the version is read. */
#define CLASS_PATH "'classpath': ['" PROGRAMS "', 'artifact:lib.jar']"

static const json_t *load_waiting(void)
{
    return load("Keeper", text(CLASS_PATH ", 'args': ['await:%s', 'version']", scratch_path("go")));
}

SERVER_TEST(artifacts, a_running_program_keeps_the_one_that_it_started_with)
{
    server_start();
    upload_version("lib.jar", "one");
    const json_t *first = load_waiting();
    upload_version("lib.jar", "two");
    const json_t *second = load_waiting();
    expect_status(call("DELETE", "/v1/artifacts/lib.jar", NULL), 200);
    expect_like(get("/v1/artifacts"), "{'total': 0}");
    write_file("go", "");
    expect_text(first_line(text_at(first, "id")), "one");
    expect_text(first_line(text_at(second, "id")), "two");
    eventually(entry_count("data/artifacts") == 0);
}

SERVER_TEST(artifacts, a_restart_takes_the_latest_or_else_the_last)
{
    const char *fields = CLASS_PATH ", 'restart': 'always', 'args': ['version', 'sleep']";
    server_start();
    upload_version("lib.jar", "one");
    expect_status(declare_keeper("shop", fields), 201);
    upload_version("lib.jar", "two");
    expect_status(call("POST", "/v1/isolates/shop/restart?grace=0", NULL), 201);
    expect_text(first_line("shop"), "two");
    load("Keeper", fields);

    expect_status(call("DELETE", "/v1/artifacts/lib.jar", NULL), 200);
    expect_problem(declare_keeper("other", fields), 422, "no artifact is named 'lib.jar'");
    expect_status(call("POST", "/v1/isolates/shop/restart?grace=0", NULL), 201);
    expect_text(first_line("shop"), "two");
    server_end(SIGKILL);
    server_start();
    const json_t *alive = get("/v1/isolates?state=starting,running");
    for (int i = 0; i < 2; i++)
        expect_text(first_line(text_at(alive, text("items.%d.id", i))), "two");
    for (int i = 0; i < 2; i++)
        unload(at(alive, text("items.%d", i)));
    cr_assert(entry_count("data/artifacts") == 0);
}

SERVER_TEST(artifacts, the_history_names_the_upload)
{
    server_start();
    size_t size;
    const char *jar = read_file(APPS ".jar", &size);
    expect_status(upload("app.jar", jar, size), 201);
    const char *source = text("file:%s", scratch_path("data/artifacts/app.jar"));
    for (int i = 0; i < 2; i++) {
        const json_t *isolate = run("Hello", "'classpath': ['artifact:app.jar']");
        expect_like(view(isolate, "/classes/Hello"),
                    text("{'source': '%s', 'origin': '%s'}", source, i ? "shared" : "parsed"));
        expect_like(view(isolate, "/classpath"), "{'items': [{'classes': 1}]}");
    }
}

SERVER_TEST(artifacts, a_damaged_jar_replaces_no_good_one)
{
    server_start();
    size_t size;
    const char *jar = read_file(APPS ".jar", &size);
    expect_status(upload("app.jar", jar, size), 201);
    size_t directory = (size_t)((const char *)memmem(jar, size, "PK\1\2", 4) - jar);
    const struct {
        size_t start;
        size_t size;
        const char *cause;
    } holes[] = {
        {directory, size - 22 - directory, "directory is damaged"},
        {(directory + size) / 2, 200, "directory is damaged"},
        {directory / 2, 200, "its entry"},
        {0, 4, "its entry"},
        {size - 22, 22, "end is missing"},
    };
    for (size_t i = 0; i < sizeof holes / sizeof *holes; i++) {
        char *damaged = (char *)keep_bytes(jar, size);
        memset(damaged + holes[i].start, 0, holes[i].size);
        expect_problem(upload("app.jar", damaged, size), 422, holes[i].cause);
        if (i == 0)
            write_bytes("damaged.jar", damaged, size);
    }
    expect_like(run("Hello", "'classpath': ['artifact:app.jar']"), "{'exit_code': 0}");
    expect_problem(
        call("POST", "/v1/isolates", text("{\"jar\": \"%s\"}", scratch_path("damaged.jar"))), 422,
        "Invalid or corrupt jarfile");
}

SERVER_TEST(artifacts, a_launch_script_and_padding_do_no_harm)
{
    static const char script[] = "#!/bin/sh\nexec java -jar \"$0\"\n";
    size_t size;
    const char *jar = read_file(APPS ".jar", &size);
    size_t total = strlen(script) + size + 100;
    char *executable = calloc(1, total);
    memcpy(stpcpy(executable, script), jar, size);
    server_start();
    expect_status(upload("app.jar", executable, total), 201);
    free(executable);
    expect_like(run("Hello", "'classpath': ['artifact:app.jar']"), "{'exit_code': 0}");
}
