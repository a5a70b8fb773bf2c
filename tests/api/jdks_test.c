/* A server with the JDKs of several releases. tests/command/jdks has the ways in which a program
 * shows which one it needs. */
#include "tests/api/support/celled.h"
#include "tests/api/support/dozer.h"

#include <stdlib.h>
#include <sys/stat.h>

#define SLEEPS "'args': ['sleep']"
#define SERVICE "'classpath': ['%s'], 'restart': 'always', 'ready': {'log': '\\n'}"

static void start_with(int first, int second, int third)
{
    server_start(
        "--trial-time", "100ms", "--jdk",
        text("%s:%s:%s", jdk_of(first), second ? jdk_of(second) : "", third ? jdk_of(third) : ""));
}

/* Ends the server, since it would keep a cell for each JDK for half an hour. */
static void finish(void)
{
    server_end(SIGTERM);
}

/* Makes `folder` a class path whose Release.class is as javac for that release would mark it. */
static const char *compile_for(int release, const char *folder)
{
    enum { MAJOR_LOW_BYTE = 7, MAJOR_OVER_RELEASE = 44 };
    size_t size;
    char *bytes = (char *)read_file(PROGRAMS "/Release.class", &size);
    bytes[MAJOR_LOW_BYTE] = (char)(release + MAJOR_OVER_RELEASE);
    mkdir(folder, 0700);
    write_bytes(text("%s/Release.class", folder), bytes, size);
    return scratch_path(folder);
}

static const char *needing(int release)
{
    return text("'classpath': ['%s']", compile_for(release, text("for%d", release)));
}

static void expect_on(const json_t *isolate, int release, const char *cell)
{
    eventually(strchr(logs_of(isolate), '\n'));
    expect_text(logs_of(isolate), text("%d\n", release));
    isolate = view(isolate, "");
    cr_assert_eq(strtol(text_at(isolate, "java_version"), NULL, 10), release);
    expect_like(isolate, cell ? text("{'cell': '%s'}", cell) : "{'cell': null}");
}

static Reply post(const char *fields)
{
    return call("POST", "/v1/isolates", spec("Release", fields));
}

SERVER_TEST(jdks, each_program_gets_the_default_or_the_oldest_that_can_run_it)
{
    start_with(17, 25, 21);
    expect_like(get("/v1/server"),
                text("{'cells': 0, 'jdks': [{'release': 17, 'default': true}, {'release': 25, "
                     "'default': false, 'jdk_dir': '%s'}, {'release': 21}]}",
                     jdk_of(25)));
    expect_part(get_text("/metrics"), "\natoll_jdk_info{release=\"21\",java_version=\"21.");
    expect_on(run("Release", needing(11)), 17, NULL);
    const json_t *first = run("Release", needing(18));
    expect_on(first, 21, "jdk/21");
    expect_like(first, "{'spec': {'jdk': null}}");
    expect_on(run("Release", needing(22)), 25, "jdk/25");
    expect_on(run("Release", "'jdk': 25"), 25, "jdk/25");

    const json_t *again = run("Release", "'jdk': '21'");
    expect_like(again, text("{'pid': %d, 'spec': {'jdk': 21}}", pid_of(first)));
    cr_assert_eq(server_figure("cells"), 2);
    const char *maps = read_file(text("/proc/%d/maps", pid_of(first)), NULL);
    cr_assert(strstr(maps, ".boot\n"), "the cell has booted without a cache file");

    expect_problem(post(needing(26)), 422,
                   "class Release needs Java 26 or later, and Atoll runs only 17, 21 and 25");
    expect_problem(post(text("%s, 'jdk': 17", needing(21))), 422,
                   "needs Java 21 or later, and the spec's jdk is 17");
    const char *table = atoll_output((const char *[]){"ps", "--all", NULL});
    expect_part(table, " JAVA");
    expect_part(table, text_at(first, "java_version"));
    finish();
}

SERVER_TEST(jdks, any_can_be_the_default)
{
    start_with(25, 17, 0);
    expect_on(run("Release", needing(17)), 25, NULL);
    expect_on(run("Release", "'jdk': 17"), 17, "jdk/17");
    expect_problem(post("'jdk': 21"), 422, "jdk: the server has no JDK 21, but only 17 and 25");
    finish();
}

SERVER_TEST(jdks, a_cell_has_one_jdk)
{
    start_with(17, 21, 0);
    const json_t *old = load("Release", SLEEPS ", 'cell': 'shop'");
    const json_t *new = load("Release", SLEEPS ", 'cell': 'shop', 'jdk': 21");
    const json_t *newer = load("Release", SLEEPS ", 'cell': 'shop', 'jdk': 21");
    expect_on(old, 17, "shop");
    expect_on(new, 21, "shop");
    cr_assert(pid_of(old) != pid_of(new) && pid_of(new) == pid_of(newer));
    const json_t *native = run("Release", text("%s, 'allow': {'jni': true}", needing(21)));
    expect_on(native, 21, text("isolate/%s", text_at(native, "id")));
}

SERVER_TEST(jdks, options_are_those_of_the_release)
{
    start_with(17, 21, 25);
    const char *compact = "'vm_options': ['-XX:+UseCompactObjectHeaders']";
    expect_on(run("Release", text("%s, %s", compact, needing(25))), 25, "jdk/25");
    expect_problem(post(compact), 422, "on Java 17: Unrecognized VM option");
    expect_problem(post(text("%s, 'jdk': 21", compact)), 422, "vm_options: Unrecognized VM option");
    expect_problem(post(text("'vm_options': ['-XX:+UseBiasedLocking'], %s", needing(21))), 422,
                   "on Java 21: Unrecognized VM option 'UseBiasedLocking'");
    expect_problem(post("'vm_options': ['-XX:+UseConcMarkSweepGC']"), 422,
                   "vm_options: Unrecognized VM option");
    finish();
}

/* The code is written over, and has the same spec. */
static Reply deploy(int release, const char *broken_on)
{
    return call("PUT", "/v1/isolates/shop?wait_ready=150",
                spec("Release", text(SERVICE ", 'update': 'start-first', 'args': ['%s']",
                                     compile_for(release, "app"), broken_on)));
}

static void await_shop(int release, const char *cell)
{
    eventually(json_is_true(at(get("/v1/isolates/shop"), "ready")));
    expect_on(get("/v1/isolates/shop"), release, cell);
}

SERVER_TEST(jdks, the_choice_follows_the_code)
{
    start_with(17, 21, 25);
    expect_on(expect_status(deploy(17, "25"), 201), 17, NULL);
    const json_t *good = expect_status(deploy(21, "25"), 200);
    expect_on(good, 21, "jdk/21");
    expect_problem(deploy(26, "25"), 422, "needs Java 26");
    expect_like(get("/v1/isolates/shop"), text("{'id': '%s'}", text_at(good, "id")));
    expect_problem(deploy(25, "25"), 422, "broken on 25");
    await_shop(21, "jdk/21");

    /* The disk has the code for 25, but each new run is of the copy that has worked. */
    server_end(SIGKILL);
    start_with(17, 21, 25);
    await_shop(21, "jdk/21");
    finish();
    start_with(17, 0, 0);
    eventually(json_is_string(at(get("/v1/isolates/shop"), "last_error")));
    expect_part(text_at(get("/v1/isolates/shop"), "last_error"),
                "class Release needs Java 21 or later, and the server has only 17");
    finish();
    start_with(21, 0, 0);
    await_shop(21, NULL);
}

SERVER_TEST(jdks, a_declared_program_whose_jdk_has_gone_fails_alone)
{
    write_file("atoll.conf", "[program old]\nclasspath = " PROGRAMS "\nmain_class = Release\n"
                             "[program new]\nclasspath = " PROGRAMS "\nmain_class = Release\n"
                             "jdk = 21\n");
    server_start("--config", "atoll.conf", "--jdk", jdk_of(17));
    expect_on(get("/v1/isolates/old/wait"), 17, NULL);
    expect_part(text_at(get("/v1/isolates/new/wait"), "reason"), "the server has no JDK 21");
}

SERVER_TEST(jdks, isolates_are_managed_on_each_release)
{
    start_with(17, 21, 25);
    for (int release = 21; release <= 25; release += 4) {
        const char *jdk = text("'jdk': %d", release);
        const json_t *isolate = load_ready("Release", text(SLEEPS ", %s", jdk));
        expect_part(show(view(isolate, "/threads")), "\"Release\"");
        expect_part(show(view(isolate, "/heap")), "java.lang.String");
        expect_part(show(view(isolate, "/classes?q=Release")), "\"Release\"");
        expect_part(get_text("%s", path_of(isolate, "/profile?phase=startup")), "Release.main");
        expect_like(expect_status(hibernate(isolate), 200), "{'hibernated': true}");
        expect_like(unload(isolate), "{'state': 'unloaded'}");

        isolate = run("Script",
                      text("'args': ['keep:64'], 'limits': {'heap_bytes': %d}, %s", 16 << 20, jdk));
        expect_part(logs_of(isolate), "OutOfMemoryError");
        isolate = load_ready("Script", text("'args': ['out:up', 'spin'], %s", jdk));
        expect_like(unload(isolate), "{'state': 'unloaded', 'exit_code': null}");
    }
    finish();
}

SERVER_TEST(jdks, no_program_crashes_the_cell_of_a_jdk_twice)
{
    forbid_cores();
    start_with(17, 21, 0);
    const char *forges = "'args': ['forged'], 'jdk': 21";
    expect_like(run("Crasher", forges), "{'state': 'failed', 'cell': 'jdk/21'}");
    const json_t *innocent = load_ready("Release", SLEEPS ", 'jdk': 21");
    const json_t *again = run("Crasher", forges);
    expect_like(again, text("{'state': 'failed', 'cell': 'isolate/%s'}", text_at(again, "id")));
    expect_like(view(innocent, ""), "{'state': 'running', 'cell': 'jdk/21'}");
    finish();
}

SERVER_TEST(jdks, bad_settings_and_specs)
{
    const char *jdk = jdk_of(17);
    cr_assert(mkdir("empty", 0700) == 0 && mkdir("old", 0700) == 0 && symlink(jdk, "link") == 0);
    write_file("old/release", "JAVA_VERSION=\"11.0.2\"\n");
    const char *const faults[][2] = {
        {"missing", "cannot find the JDK at missing"},
        {"empty", "empty is not a JDK"},
        {"old", "old is version \"11.0.2\", and Atoll needs 17, 21 or 25"},
        {"link", "are both Java 17"},
        {"11", "Atoll needs 17, 21 or 25, not 11"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        expect_part(server_refusal("--jdk", text("%s:%s", jdk, faults[i][0])), faults[i][1]);

    cr_assert(mkdir("etc", 0700) == 0);
    write_file("etc/atoll.conf", "jdk = : ../link :\n");
    server_start("--config", "etc/atoll.conf");
    cr_assert_eq(size_at(get("/v1/server"), "jdks"), 1);
    const char *const values[] = {"11", "21.5", "'latest'", "true", "[21]", "'/usr/lib/jvm'", "''"};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        expect_problem(post(text("'jdk': %s", values[i])), 422,
                       "jdk: must be the release 17, 21 or 25");
}
