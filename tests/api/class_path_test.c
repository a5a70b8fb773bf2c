/* The jars and folders that a run had at its launch, and which of them gave it classes. */
#include "tests/api/support/client.h"

#include <fcntl.h>
#include <sys/stat.h>

#define UTF8 "'env': {'LANG': 'C.UTF-8'}"

/* jars are the arguments of programs/Jars.java. */
static void write_jars(const char *jars)
{
    expect_like(run("Jars", text(UTF8 ", 'cwd': '%s', 'args': [%s]", scratch_path(""), jars)),
                "{'exit_code': 0}");
}

static json_t *run_spec(const char *fields)
{
    const char *body = show(parse(text("{" UTF8 ", 'cwd': '%s', %s}", scratch_path(""), fields)));
    json_t *isolate = expect_status(call("POST", "/v1/isolates?wait=150", body), 201);
    cr_assert(is_like(isolate, parse("{'exit_code': 0}")), "%s", logs_of(isolate));
    return isolate;
}

/* The entries as "PATH=CLASSES", with paths from the scratch folder, and "!" for a missing one. */
static const char *entries_of(const json_t *isolate)
{
    const json_t *answer = view(isolate, "/classpath");
    expect_like(answer, "{'known': true, 'complete': true}");
    const char *root = scratch_path("");
    const char *entries = "";
    for (size_t i = 0; i < size_at(answer, "items"); i++) {
        const json_t *item = json_array_get(at(answer, "items"), i);
        const char *path = text_at(item, "path");
        entries = text("%s%s%s=%s", entries, i ? ", " : "",
                       path + (strstr(path, root) == path ? strlen(root) : 0),
                       json_is_true(at(item, "exists"))
                           ? text("%lld", (long long)number_at(item, "classes"))
                           : "!");
    }
    return entries;
}

SERVER_TEST(class_path, manifests_are_followed_as_java_follows_them)
{
    server_start();
    write_jars(
        "'내 앱/main.jar|Jars$Use|Main-Class: Jars$Use|Class-Path: lib/a%20b+c.jar lib/gone.jar"
        "  http://127.0.0.1/remote.jar lib/folder/ ./lib/쓰지%20않는.jar',"
        "'내 앱/lib/a b+c.jar|Jars$A|Class-Path: ../main.jar ../../link/b.jar',"
        "'other/b-1.0.jar|Jars$B|Class-Path: loop/b.jar',"
        "'내 앱/lib/쓰지 않는.jar|Jars$A', 'ignored.jar'");
    cr_assert(symlink("other", "link") == 0 && symlink("b-1.0.jar", "other/b.jar") == 0 &&
              symlink(".", "other/loop") == 0 && mkdir("내 앱/lib/folder", 0700) == 0);
    const json_t *isolate = run_spec(
        "'jar': '내 앱/main.jar', 'classpath': ['ignored.jar'], 'args': ['Jars$A', 'Jars$B']");
    expect_text(entries_of(isolate),
                "내 앱/main.jar=1, 내 앱/lib/a b+c.jar=1, other/b-1.0.jar=1, 내 앱/lib/gone.jar=!, "
                "내 앱/lib/folder=0, 내 앱/lib/쓰지 않는.jar=0");
    const json_t *items = at(view(isolate, "/classpath"), "items");
    expect_like(at(items, "0"), "{'origin': 'classpath', 'parent': null}");
    expect_like(at(items, "2"), text("{'origin': 'manifest', 'parent': '%s'}",
                                     scratch_path("내 앱/lib/a b+c.jar")));
}

SERVER_TEST(class_path, a_run_keeps_what_it_had_when_the_disk_changes)
{
    server_start();
    write_jars("'v1/main.jar|Jars$Use', 'v1/a.jar|Jars$A', 'v1/spare.jar', 'v1/notes.txt',"
               "'v2/main.jar|Jars$Use|Jars$A', 'v2/new.jar'");
    cr_assert(symlink("v1", "current") == 0);
    const char *fields = "'main_class': 'Jars$Use', 'classpath': ['current/*'], 'args': ['Jars$A']";
    const json_t *first = run_spec(fields);
    cr_assert(unlink("current") == 0 && symlink("v2", "current") == 0 &&
              rename("v1/spare.jar", "v1/later.jar") == 0);
    expect_text(entries_of(run_spec(fields)), "v2/main.jar=2, v2/new.jar=0");
    expect_text(entries_of(first), "v1/a.jar=1, v1/main.jar=1, v1/spare.jar=0");

    server_end(SIGTERM);
    server_start();
    expect_text(entries_of(first), "v1/a.jar=1, v1/main.jar=1, v1/spare.jar=0");
    server_end(SIGTERM);
    server_start("--retention-age", "1ms");
    eventually(!strcmp(database_value("SELECT count(*) FROM class_path"), "0"));
}

SERVER_TEST(class_path, options_add_to_it_or_replace_it)
{
    server_start();
    write_jars("'main.jar|Jars$Use', 'mods/one.jar', 'mods/notes.txt', 'two.jar'");
    expect_text(
        entries_of(run_spec("'main_class': 'Jars$Use', 'classpath': ['two.jar'],"
                            "'vm_options': ['-Djava.class.path=main.jar', '-p', 'mods:two.jar']")),
        "main.jar=1, mods/one.jar=0, two.jar=0");
    expect_like(view(run("Hello", "'vm_options': ['-Xrecords:off']"), "/classpath"),
                "{'known': true, 'complete': false}");
}

SERVER_TEST(class_path, what_is_no_jar_is_listed_but_not_read)
{
    server_start();
    write_file("text", "Class-Path: other.jar\n");
    cr_assert(mkfifo("pipe", 0600) == 0);
    const json_t *isolate =
        run_spec("'main_class': 'Hello', 'classpath': ['" APPS "', 'pipe', 'text', 'none/*']");
    expect_text(entries_of(isolate), APPS "=1, pipe=0, text=0, none=!");
}

/* The file is a hole of 1 GiB, and an end record which says that all of it is the directory. */
SERVER_TEST(class_path, a_huge_directory_is_not_read)
{
    server_start();
    static const char end[22] = "PK\5\6\0\0\0\0\1\0\1\0\0\0\0\x40";
    int fd = open("huge.jar", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    cr_assert(pwrite(fd, end, sizeof end, 1 << 30) == sizeof end);
    close(fd);
    const json_t *isolate =
        run_spec("'main_class': 'Hello', 'classpath': ['" APPS "', 'huge.jar']");
    expect_like(view(isolate, "/classpath"), "{'known': false, 'items': []}");
}

SERVER_TEST(class_path, a_spring_boot_jar_brings_the_jars_in_it)
{
    server_start();
    write_jars("'my app.jar|Jars|Jars$A|Jars$Launcher|Main-Class: Jars$Launcher|"
               "Spring-Boot-Lib: BOOT-INF/lib/|BOOT-INF/lib/|BOOT-INF/lib/old.jar|"
               "BOOT-INF/lib/new.jar|BOOT-INF/lib/spare.jar|BOOT-INF/classes/data.jar'");
    const char *jar = scratch_path("my%20app.jar");
    const json_t *isolate = run_spec(
        text("'jar': 'my app.jar', 'args': ['jar:file:%s!/BOOT-INF/lib/old.jar!/',"
             "'jar:nested:%s/!BOOT-INF/lib/new.jar!/', 'jar:nested:%s/!BOOT-INF/classes/!/']",
             jar, jar, jar));
    expect_text(entries_of(isolate),
                "my app.jar=3, my app.jar!/BOOT-INF/lib/old.jar=1, "
                "my app.jar!/BOOT-INF/lib/new.jar=1, my app.jar!/BOOT-INF/lib/spare.jar=0");
}

SERVER_TEST(class_path, generated_classes_are_no_jars)
{
    server_start();
    const json_t *isolate = run("Jars$Use", "'name': 'use'");
    const char *kinds[] = {"$$Lambda", "$$Concat", "$Proxy",
                           default_release() == 17 ? "GeneratedMethodAccessor" : "LambdaForm$MH"};
    const json_t *sources = at(get("/v1/stats/classes?by=source&name=use"), "items");
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        cr_assert(number_at(view(isolate, text("/classes?source=(generated)&q=%s", kinds[i])),
                            "total") > 0,
                  "%s", kinds[i]);
    cr_assert(json_array_size(sources) == 3, "%s", show(sources));
    cr_assert(find_like(sources, "{'name': '(generated)'}") &&
              find_like(sources, "{'name': 'jrt:/java.base'}") &&
              find_like(sources, "{'name': 'file:" PROGRAMS "/'}"));
    server_end(SIGTERM);
    expect_text(database_value("SELECT count(*) FROM source_times"), "3");
}
