/* What is kept from isolates and their children: the config file, and files outside their lists. */
#include "tests/api/support/client.h"

#include <stdlib.h>
#include <sys/stat.h>

#define CONFIG "# As if it declared a program with a secret.\n"

/* Steps of Pry, in which each @ stands for the scratch folder, and what it should answer. */
typedef struct {
    json_t *steps;
    const char *answers;
} Plan;

static void add(Plan *plan, bool is_allowed, const char *step)
{
    for (const char *mark; (mark = strchr(step, '@'));)
        step = text("%.*s%s%s", (int)(mark - step), step, scratch_path(""), mark + 1);
    if (!plan->steps)
        *plan = (Plan){keep(json_array()), ""};
    json_array_append_new(plan->steps, json_string(step));
    plan->answers = text("%s%s\n", plan->answers, is_allowed ? "yes" : "no");
}

static json_t *start(const Plan *plan, const char *allow)
{
    json_t *given = keep(json_loads(spec("Pry", text("'allow': {%s}", allow)), 0, NULL));
    json_object_set(given, "args", plan->steps);
    return expect_status(call("POST", "/v1/isolates", show(given)), 201);
}

static void expect_answers(const Plan *plan, const json_t *isolate)
{
    view(isolate, "/wait");
    const char *answers = get_text("%s", path_of(isolate, "/logs?stream=stdout"));
    cr_assert(!strcmp(answers, plan->answers), "%s gave\n%sand not\n%s", show(plan->steps),
              logs_of(isolate), plan->answers);
    unload(isolate);
}

static const char *const unconfined = "'exec': true";

static const char *confined_to(const char *folder)
{
    return text("'exec': true, 'write': ['%s']", scratch_path(folder));
}

static void add_reads(Plan *plan, bool is_allowed, const char *path, bool by_child_too)
{
    add(plan, is_allowed, text("read:%s", path));
    if (by_child_too)
        add(plan, is_allowed, text("child:cat '%s'", path));
}

/* etc/atoll.conf, as an editor leaves it. */
static void replace_config(void)
{
    cr_assert(rename("etc/atoll.conf", "etc/atoll.conf~") == 0);
    write_file("etc/new", CONFIG);
    cr_assert(rename("etc/new", "etc/atoll.conf") == 0);
}

static void pry_at_config(bool is_confined)
{
    const char *const names[] = {
        "@etc/atoll.conf",
        "@etc/../etc/./atoll.conf",
        "@etc/soft",
        "@etc/hard",
        "@etc/atoll.conf~",
        "@etc/.atoll.conf.swp",
        "@etc/atoll.conf.dpkg-old",
        "@etc/#atoll.conf#",
        "@etc/atoll.bak",
        "/proc/self/root@etc/atoll.conf",
    };
    cr_assert(mkdir("etc", 0700) == 0 && symlink("atoll.conf", "etc/soft") == 0);
    write_file("etc/atoll.conf", CONFIG);
    write_file("etc/atoll.properties", "");
    server_start("--config", "etc/atoll.conf");

    Plan plan = {0};
    add(&plan, false, "read:@etc/atoll.conf");
    add(&plan, true, "await:@etc/edited");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        add_reads(&plan, false, names[i], is_confined);
    add_reads(&plan, true, "@etc/atoll.properties", is_confined);
    add_reads(&plan, true, "@etc/edited", is_confined);
    add_reads(&plan, true, "/etc/passwd", is_confined);
    add(&plan, true, "write:@etc/beside");
    const char *const changes[] = {
        "write:@etc/atoll.conf", "write:@etc/hard",      "replace:@etc/atoll.conf",
        "link:@etc/atoll.conf",  "move:@etc/atoll.conf", "move:@etc",
    };
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
        add(&plan, false, changes[i]);
    const char *const scripts[] = {
        "echo >@etc/atoll.conf", "mv @etc/beside @etc/atoll.conf",
        "rm @etc/atoll.conf",    "ln @etc/atoll.conf got",
        "mv @etc @moved",        "cat @data/atoll.db",
        "cat @data/admin.token",
    };
    for (size_t i = 0; is_confined && i < sizeof scripts / sizeof *scripts; i++)
        add(&plan, false, text("child:%s", scripts[i]));
    add(&plan, true, "child:echo >own && mkdir folder && mv own folder && echo >@etc/beside");

    const json_t *isolate = start(&plan, is_confined ? confined_to("") : unconfined);
    eventually(*logs_of(isolate));
    replace_config();
    cr_assert(link("etc/atoll.conf", "etc/hard") == 0);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (*names[i] == '@' && access(names[i] + 1, F_OK) != 0)
            write_file(names[i] + 1, CONFIG);
    }
    write_file("etc/edited", "");
    expect_answers(&plan, isolate);
    expect_text(read_file("etc/atoll.conf", NULL), CONFIG);
}

SERVER_TEST(confinement, no_isolate_uses_the_config_file)
{
    pry_at_config(false);
}

SERVER_TEST(confinement, nor_does_a_confined_one_or_its_child_whatever_the_lists_say)
{
    pry_at_config(true);
}

SERVER_TEST(confinement, the_servers_environment_is_shut)
{
    if (geteuid() == 0)
        cr_skip_test("recent kernels show any process's environment to root");
    server_start();
    Plan plan = {0};
    add(&plan, false, text("read:/proc/%d/environ", server.pid));
    add(&plan, false, text("child:cat /proc/%d/environ", server.pid));
    expect_answers(&plan, start(&plan, confined_to("")));
}

/* As Kubernetes mounts it, and changes it by turning one link. */
SERVER_TEST(confinement, a_config_file_is_followed_through_links)
{
    cr_assert(mkdir("first", 0700) == 0 && mkdir("second", 0700) == 0);
    write_file("first/settings", CONFIG);
    write_file("second/settings", CONFIG);
    write_file("atoll.yml", "");
    cr_assert(symlink("first", "current") == 0 && symlink("current/settings", "atoll") == 0);
    setenv("ATOLL_CONFIG", scratch_path("atoll"), true);
    server_start();
    cr_assert(unlink("current") == 0 && symlink("second", "current") == 0);

    Plan plan = {0};
    add_reads(&plan, false, "@atoll", true);
    add_reads(&plan, false, "@second/settings", true);
    add_reads(&plan, false, "@first/settings", false);
    add_reads(&plan, true, "@atoll.yml", true);
    add(&plan, false, "replace:@current");
    add(&plan, false, "replace:@atoll");
    expect_answers(&plan, start(&plan, confined_to("")));
}

SERVER_TEST(confinement, a_device_for_a_config_file_stays_open_to_all)
{
    server_start("--config", "/dev/null");
    Plan plan = {0};
    add_reads(&plan, true, "/dev/null", true);
    expect_answers(&plan, start(&plan, confined_to("")));
}

static void truncate_under_landlock(const char *version)
{
    cr_assert(mkdir("read", 0700) == 0 && mkdir("write", 0700) == 0);
    const char *const files[] = {"outside", "read/file", "write/first", "write/second"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        write_file(files[i], "text");
    setenv("LANDLOCK_ABI", version, true);
    setenv("LD_PRELOAD", OLD_LANDLOCK, true);
    server_start();

    Plan plan = {0};
    add(&plan, true, "child:" TRUNCATOR " @outside && " TRUNCATOR " @read/file");
    add(&plan, true, "child:: >@write/first && truncate -s 1 @write/second");
    expect_answers(&plan, start(&plan, text("%s, 'read': ['%s', '%s']", confined_to("write"),
                                            scratch_path("read"), TRUNCATOR)));
    const char *const contents[] = {"text", "text", "", "t"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        expect_text(read_file(files[i], NULL), contents[i]);
}

SERVER_TEST(confinement, a_child_truncates_nothing_else_under_landlock_1)
{
    truncate_under_landlock("1");
}

SERVER_TEST(confinement, a_child_truncates_nothing_else_under_landlock_2)
{
    truncate_under_landlock("2");
}

SERVER_TEST(confinement, a_child_truncates_nothing_else_under_landlock_3)
{
    truncate_under_landlock("3");
}

SERVER_TEST(confinement, the_classpath_variable_stands_in_for_a_missing_classpath)
{
    server_start();
    cr_assert(mkdir("lib", 0700) == 0 && symlink(APPS ".jar", "lib/apps.jar") == 0);
    const char *env = text("'env': {'CLASSPATH': '/absent.jar::%s/*'}", scratch_path("lib"));
    const char *const allows[] = {"{}", "{'read': []}"};
    for (size_t i = 0; i < sizeof allows / sizeof *allows; i++) {
        const json_t *isolate =
            run("Hello", text("'classpath': [], %s, 'allow': %s", env, allows[i]));
        expect_text(logs_of(isolate), "Hello, world\n");
        expect_like(view(isolate, "/classpath"),
                    "{'items': [{'exists': false}, {}, {'classes': 1}]}");
    }
    expect_like(run("Hello", text("'classpath': ['" PROGRAMS "'], %s", env)), "{'exit_code': 1}");

    /* A variable that is not used opens nothing. */
    write_file("file", "");
    const json_t *pry =
        run("Pry", text("'args': ['read:%s'], 'env': {'CLASSPATH': '%s'}, 'allow': {'read': []}",
                        scratch_path("file"), scratch_path("")));
    expect_text(get_text("%s", path_of(pry, "/logs?stream=stdout")), "no\n");
}
