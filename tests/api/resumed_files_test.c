/* A snapshot is resumed only while the program's files are as it knew them. */
#include "tests/api/support/resumed.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

static json_t *open_filer(const char *name, const char *steps, const char *fields)
{
    return open_desk(name, "Filer", text("'args': [%s]%s%s", steps, *fields ? ", " : "", fields));
}

/* The next run starts afresh and sees that, and the one after it resumes the new snapshot. */
#define expect_news(isolate, note, seen)                                                   \
    do {                                                                                   \
        (isolate) = expect_started(kill_and_restart(isolate), note);                       \
        expect_text(ask(isolate, ""), seen);                                               \
        expect_text(ask((isolate) = expect_resumed(kill_and_restart(isolate)), ""), seen); \
    } while (0)

static void set_times(const char *path, struct stat old)
{
    cr_assert(utimensat(AT_FDCWD, path, (struct timespec[]){old.st_atim, old.st_mtim}, 0) == 0);
}

static void write_unseen(const char *path, const char *content)
{
    struct stat old = status_of(path);
    write_file(path, content);
    set_times(path, old);
}

static void relink(const char *target, const char *path)
{
    cr_assert(symlink(target, "link") == 0 && rename("link", path) == 0);
}

SERVER_TEST(resumed_files, any_change_of_what_was_read_is_noticed)
{
    server_start();
    const char *home = at_home();
    cr_assert(mkdir("home/dir", 0700) == 0);
    write_file("home/conf", "a");
    json_t *filer = open_filer("f", "'read:conf', 'read:extra', 'list:dir'", home);
    write_file("home/unrelated", "");
    expect_text(ask(filer = expect_resumed(kill_and_restart(filer)), ""), "a absent []");

    write_unseen("home/conf", "b");
    expect_news(filer, "home/conf has changed", "b absent []");
    write_file("home/next", "c");
    set_times("home/next", status_of("home/conf"));
    cr_assert(rename("home/next", "home/conf") == 0);
    expect_news(filer, "home/conf has changed", "c absent []");
    write_file("home/extra", "x");
    expect_news(filer, "home/extra is new", "c x []");
    cr_assert(unlink("home/conf") == 0);
    expect_news(filer, "home/conf is gone", "absent x []");

    struct stat old = status_of("home/dir");
    write_file("home/dir/one", "");
    set_times("home/dir", old);
    expect_news(filer, "home/dir has changed", "absent x [one]");
    cr_assert(rename("home/dir/one", "home/dir/two") == 0);
    expect_news(filer, "home/dir has changed", "absent x [two]");
}

SERVER_TEST(resumed_files, links_are_followed)
{
    server_start();
    const char *home = at_home();
    cr_assert(mkdir("home/v1", 0700) == 0 && mkdir("home/v2", 0700) == 0);
    write_file("home/v1/conf", "1");
    write_file("home/v2/conf", "2");
    set_times("home/v2/conf", status_of("home/v1/conf"));
    relink("v1", "home/current");
    relink("v1/conf", "home/conf");
    json_t *filer = open_filer("f", "'read:current/conf', 'read:conf'", home);
    relink("v2", "home/current");
    expect_news(filer, "current/conf has changed", "2 1");
    write_unseen("home/v1/conf", "3");
    expect_news(filer, "home/conf has changed", "2 3");
    relink("v2/conf", "home/conf");
    expect_news(filer, "home/conf has changed", "2 2");
}

SERVER_TEST(resumed_files, any_change_of_the_class_path_is_noticed)
{
    server_start();
    cr_assert(mkdir("lib", 0700) == 0 && mkdir("first", 0700) == 0);
    json_t *filer = open_filer("f", "'resource:release.txt'",
                               text("'classpath': ['%s', '%s/*', '" PROGRAMS "']",
                                    scratch_path("first"), scratch_path("lib")));
    write_release("lib/a.jar", "1");
    expect_news(filer, "lib has changed", "1");
    struct stat old = status_of("lib/a.jar");
    write_release("lib/a.jar", "2");
    set_times("lib/a.jar", old);
    cr_assert(status_of("lib/a.jar").st_size == old.st_size);
    expect_news(filer, "a.jar has changed", "2");
    cr_assert(rename("lib/a.jar", "lib/a.old") == 0);
    expect_news(filer, "lib has changed", "absent");
    write_file("first/release.txt", "3");
    expect_news(filer, "release.txt is new", "3");
}

static void upload_release(const char *release)
{
    size_t size;
    write_release("a.jar", release);
    const char *jar = read_file("a.jar", &size);
    upload("a.jar", jar, size);
}

SERVER_TEST(resumed_files, a_new_artifact_is_noticed_and_named)
{
    server_start();
    upload_release("1");
    json_t *filer = open_filer("f", "'resource:release.txt'",
                               "'classpath': ['artifact:a.jar', '" PROGRAMS "']");
    upload_release("2");
    expect_news(filer, "artifact:a.jar has changed", "2");
}

SERVER_TEST(resumed_files, it_never_resumes_from_before_its_own_changes)
{
    server_start();
    const char *places[] = {"", at_home()};
    for (int i = 0; i < 2; i++) {
        json_t *filer = open_filer(text("f%d", i), "'open:data:rw', 'read:data'", places[i]);
        ask(filer = expect_resumed(kill_and_restart(filer)), "put::a");
        expect_news(filer, "data has changed", "a");
        ask(filer, "put::b");
        expect_news(filer, "data has changed", "b");
        ask(filer, "map");
        ask(filer, "poke::c");
        expect_news(filer, "data has changed", "c");
    }
}

SERVER_TEST(resumed_files, what_it_has_set_up_may_hold_more_later)
{
    server_start();
    const char *home = at_home();
    json_t *filer = open_filer("folder", "'exists:store', 'folder:store'", home);
    ask(filer = expect_resumed(kill_and_restart(filer)), "write:store/rows:1");
    expect_news(filer, "store has changed", "true");

    filer = open_filer("marker", "'exists:marker', 'write:marker'", home);
    ask(filer = expect_resumed(kill_and_restart(filer)), "write:rows:1");
    expect_started(kill_and_restart(filer), "home has changed");

    filer = open_filer("moved", "'folder:stage', 'write:stage/rows:1', 'move:stage:live'", home);
    ask(filer = expect_resumed(kill_and_restart(filer)), "write:live/rows:2");
    ask(filer, "write:live/rows:2");
    expect_like(
        expect_status(call("POST", "/v1/isolates/moved/restart?wait=150&grace=0", NULL), 201),
        "{'restored': false}");
    expect_text(read_file("home/live/rows", NULL), "2");
}

SERVER_TEST(resumed_files, what_it_has_used_up_is_not_used_again)
{
    server_start();
    const char *home = at_home();
    write_file("home/sessions", "old");
    json_t *filer = open_filer("f", "'read:sessions', 'remove:sessions'", home);
    expect_part(text_at(filer, "snapshot_note"), "sessions and then removed it");
    expect_news(filer, "", "absent");

    write_file("home/reset", "");
    filer = open_filer("marker", "'exists:reset', 'remove:reset'", home);
    expect_part(text_at(filer, "snapshot_note"), "reset and then removed it");
    expect_news(filer, "", "false");

    /* The second start leaves it as it was. */
    write_file("home/counter", "0");
    filer = open_filer("counter", "'read:counter', 'write:counter:9'", home);
    expect_part(text_at(filer, "snapshot_note"), "counter and then changed it");
    expect_news(filer, "", "9");
}

/* The class library lists it for a seed, as it does for Tomcat's sessions. */
SERVER_TEST(resumed_files, the_temporary_folder_may_change)
{
    server_start();
    cr_assert(mkdir("tmp", 0700) == 0);
    json_t *filer = open_filer("f", "'draw:SHA1PRNG'",
                               text("'properties': {'java.io.tmpdir': '%s'}", scratch_path("tmp")));
    write_file("tmp/other", "");
    expect_text(ask(expect_resumed(kill_and_restart(filer)), ""), "0");
}

SERVER_TEST(resumed_files, each_copy_gets_its_own_and_temporary_files)
{
    server_start();
    const char *steps = "'folder:a/b', 'write:a/b/c:own', 'temporary::folder', 'open:$/x:rw',"
                        " 'put::12', 'passing:$', 'passing:$/x'";
    json_t *first = open_filer("first", steps, "");
    ask(first, "write:a/b/c:changed");
    ask(first, "put::3");
    json_t *copy = expect_resumed(open_filer("copy", steps, ""));
    ask(copy, "put::4");
    expect_text(ask(copy, "read:a/b/c"), "own");
    expect_text(ask(copy, "read:$/x"), "124");
    expect_text(ask(first, "read:a/b/c"), "changed");
    expect_text(ask(first, "read:$/x"), "123");
    expect_text(ask(expect_resumed(stop_and_restart(copy)), "read:$/x"), "12");
    cr_assert(entry_count("tmp") == 2);
    expect_started(kill_and_restart(first), "a/b/c has changed");
}

SERVER_TEST(resumed_files, a_random_name_elsewhere_may_be_that_of_data)
{
    server_start();
    const char *steps = "'temporary:.', 'write:$:1', 'passing:$'";
    json_t *filer = expect_resumed(stop_and_restart(open_filer("f", steps, at_home())));
    expect_text(ask(filer, "read:$"), "1");
    cr_assert(entry_count("home") == 1);
    expect_started(open_filer("copy", steps, at_home()), "belongs to an earlier run");

    filer = open_filer("own", "'list:.', 'temporary:.', 'write:$:1'", "");
    ask(filer = expect_resumed(kill_and_restart(filer)), "write:$:2");
    expect_part(ask(expect_started(kill_and_restart(filer), ".tmp has changed"), ""), "[filer");
}

SERVER_TEST(resumed_files, in_a_given_folder_only_locks_are_made_again)
{
    server_start();
    json_t *filer = open_filer(
        "f", "'write:made:1', 'write:run.pid:7', 'passing:run.pid', 'write:gone', 'remove:gone'",
        at_home());
    filer = expect_resumed(stop_and_restart(filer));
    cr_assert(exists("home/run.pid"));
    cr_assert(unlink("home/made") == 0);
    expect_news(filer, "made is gone", "");
    write_file("home/gone", "mine");
    expect_started(kill_and_restart(filer), "gone is new");
}

SERVER_TEST(resumed_files, a_run_that_looks_for_a_lock_file_finds_that_of_another)
{
    server_start();
    json_t *filer =
        open_filer("f", "'exists:db.lock', 'write:db.lock:1', 'passing:db.lock'", at_home());
    filer = expect_resumed(stop_and_restart(filer));
    for (int i = 0; i < 2; i++) {
        filer = expect_started(kill_and_restart(filer), "db.lock belongs to an earlier run");
        expect_text(ask(filer, ""), "true");
    }
}

SERVER_TEST(resumed_files, logs_go_on_and_are_never_cut)
{
    server_start();
    json_t *filer =
        open_filer("f", "'append:out', 'add::a', 'logger:java.log', 'log::one'", at_home());
    ask(filer, "add::b");
    ask(filer, "log::two");
    ask(filer = expect_resumed(kill_and_restart(filer)), "add::c");
    ask(filer, "log::three");
    expect_text(read_file("home/out", NULL), "abc");
    expect_part(strstr(read_file("home/java.log", NULL), "two"), "three");
    cr_assert(rename("home/out", "home/out.1") == 0);
    ask(expect_resumed(kill_and_restart(filer)), "add::d");
    expect_text(read_file("home/out", NULL), "d");

    filer = open_filer("journal", "'append:journal', 'size'", at_home());
    ask(filer, "add::ab");
    expect_news(filer, "journal has changed", "2");

    cr_assert(mkdir("home/segments", 0700) == 0);
    filer = open_filer("segments", "'list:segments', 'append:segments/0'", at_home());
    ask(filer, "add::row");
    expect_news(filer, "0 has changed", "[0]");
}

static bool is_locked(const char *path)
{
    int fd = open(path, O_RDWR | O_CLOEXEC);
    struct flock lock = {.l_type = F_WRLCK};
    cr_assert(fcntl(fd, F_GETLK, &lock) == 0 && close(fd) == 0);
    return lock.l_type != F_UNLCK;
}

SERVER_TEST(resumed_files, positions_locks_and_mappings_are_kept)
{
    server_start();
    const char *home = at_home();
    write_file("home/data", "abc");
    json_t *filer = open_filer("f", "'open:data:rw', 'next', 'lock', 'map'", home);
    expect_text(ask(filer, "next"), "b");
    filer = expect_resumed(kill_and_restart(filer));
    cr_assert(is_locked("home/data"));
    expect_text(ask(filer, "next"), "b");
    expect_text(ask(filer, "peek"), "a");

    const json_t *rival = declare_copy(filer, "rival");
    eventually(strstr(show(at(view(rival, ""), "snapshot_note")), "another program is using"));
    unload(rival);
    ask(filer, "poke::z");
    expect_text(read_file("home/data", NULL), "zbc");
}

SERVER_TEST(resumed_files, the_log_of_collections_goes_on)
{
    server_start();
    json_t *filer = open_filer(
        "f", "", text("%s, 'vm_options': ['-verbose:gc', '-Xlog:gc:file=gc.log']", at_home()));
    for (int i = 0; i < 2; i++) {
        ask(filer = expect_resumed(kill_and_restart(filer)), "collect");
        eventually(strstr(logs_of(filer), "System.gc()") &&
                   strstr(read_file("home/gc.log", NULL), "System.gc()"));
    }
    cr_assert(entry_count("home") == 3);
}

SERVER_TEST(resumed_files, what_cannot_be_captured_says_why_and_serves)
{
    static const struct {
        const char *steps;
        const char *fields;
        const char *note;
    } cases[] = {
        {"", "'allow': {'jni': true}", "allow.jni"},
        {"'spawn'", "'allow': {'exec': true}", "it has started a process"},
        {"'agent'", "", "an agent changes its classes"},
        {"'flag'", "", "it has changed a flag"},
        {"'open:x:rw', 'remove:x'", "", "cannot be opened again"},
    };
    server_start();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        json_t *filer = open_filer(text("f%zu", i), cases[i].steps, cases[i].fields);
        expect_like(filer, "{'restored': false, 'snapshot_id': null}");
        expect_part(text_at(filer, "snapshot_note"), cases[i].note);
        expect_text(ask(filer, "exists:nothing"), "false");
    }
}

SERVER_TEST(resumed_files, input_that_was_sent_is_not_kept)
{
    server_start();
    const json_t *filer = expect_status(
        call("POST", "/v1/isolates?input=true",
             spec("Filer", "'args': ['input'], 'snapshot': true, 'ports': {'8080': 0}")),
        201);
    cr_assert_lt(call("POST", path_of(filer, "/stdin"), "x").status, 300);
    eventually(json_is_true(at(view(filer, ""), "ready")));
    expect_part(text_at(view(filer, ""), "snapshot_note"), "it has read input that was sent");
}
