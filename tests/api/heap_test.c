/* Who may have a heap dump, and what can go wrong with one. tests/heap looks at what it holds. */
#include "tests/api/faulty_disk.h"
#include "tests/api/support/keeper.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>

#define DUMP "/heap?format=hprof"

static Reply as_viewer(const json_t *isolate, const char *rest)
{
    return send_request((Request){"GET", path_of(isolate, rest), .token = server.viewer_token});
}

static void expect_dump(const json_t *isolate)
{
    Reply reply = call("GET", path_of(isolate, DUMP), NULL);
    cr_assert_eq(reply.status, 200);
    expect_text(reply.body, "JAVA PROFILE 1.0.2");
    expect_part(text_at(reply.headers, "Content-Disposition"), ".hprof\"");
}

SERVER_TEST(heap, a_viewer_sees_what_retains_but_no_values)
{
    server_start();
    const json_t *isolate =
        load_ready("Dumper", "'args': ['100'], 'properties': {'password': 'SECRET'}");
    Reply reply = as_viewer(isolate, "/heap?limit=10000");
    cr_assert_null(strstr(reply.body, "SECRET"));
    expect_like(at(expect_status(reply, 200), "retainers.0"),
                "{'name': 'Dumper$Link', 'loader': 'app', 'size_bytes': 16,"
                " 'retained_bytes': 1600000, 'path': ['static field Dumper.chain']}");
    expect_like(at(reply.json, "items.0"),
                "{'name': 'Dumper$Link', 'instances': 100000, 'retained_bytes': 1600000}");
    expect_like(view(isolate, "/heap?retained=false&limit=1"),
                "{'retained_bytes': null, 'retained_error': null,"
                " 'items': [{'instances': 100000, 'retained_bytes': null}]}");

    expect_problem(as_viewer(isolate, DUMP), 403, "admin.token");
    expect_dump(isolate);
    expect_problem(call("GET", path_of(isolate, "/heap?format=zip"), NULL), 400, "hprof");
    expect_problem(call("GET", path_of(isolate, "/heap?retained=maybe"), NULL), 400, "retained");
    expect_problem(call("GET", path_of(run("Hello", ""), DUMP), NULL), 409, "not running");
}

/* The dump is larger than what the sockets can hold. The test's end checks that the file of the
 * client that hangs up has been closed. */
SERVER_TEST(heap, a_slow_client_holds_up_nothing)
{
    server_start();
    const json_t *isolate = load_ready("Dumper", "'args': ['1000']");
    int clients[4];
    for (size_t i = 0; i < 4; i++) {
        clients[i] = raw_open(raw_head("GET", path_of(isolate, DUMP), "Connection: close\r\n"));
        expect_part(raw_read(clients[i], "\r\n\r\n"), "HTTP/1.1 200");
    }
    expect_problem(call("GET", path_of(isolate, DUMP), NULL), 503, "4 heap dumps");
    int prober = raw_open(raw_head("HEAD", path_of(isolate, DUMP), "Connection: close\r\n"));
    expect_part(raw_read(prober, NULL), "HTTP/1.1 200");
    close(prober);
    close(clients[2]);
    close(clients[3]);
    eventually(call("GET", path_of(isolate, DUMP), NULL).status == 200);
    expect_status(call("POST", path_of(isolate, "/gc"), NULL), 200);
    expect_like(unload(isolate), "{'state': 'unloaded'}");

    close(clients[0]);
    static char buffer[1 << 16];
    size_t total = 0;
    for (ssize_t size; (size = read(clients[1], buffer, sizeof buffer)) > 0;)
        total += (size_t)size;
    cr_assert_gt(total, 41000000, "only %zu bytes came", total);
    close(clients[1]);
}

static DiskFaults *start_on_mock_disk(void)
{
    DiskFaults *disk = server_preload(FAULTY_DISK, FAULTY_DISK_FILE,
                                      &(DiskFaults){.last_failure = -1}, sizeof *disk);
    server_start();
    return disk;
}

SERVER_TEST(heap, dumps_take_turns_and_none_is_written_for_nobody)
{
    DiskFaults *disk = start_on_mock_disk();
    const json_t *isolate = load_ready("Dumper", "'args': ['1']");
    const json_t *neighbour = load_ready("Dumper", "'args': ['1']");
    int prober = raw_open(raw_head("HEAD", path_of(isolate, DUMP), "Connection: close\r\n"));
    expect_part(raw_read(prober, NULL), ".hprof\"");
    close(prober);
    cr_assert_eq(disk->dumps, 0);

    disk->holds_dumps = true;
    int clients[4];
    for (size_t i = 0; i < 4; i++) {
        clients[i] = raw_open(raw_head("GET", path_of(i ? neighbour : isolate, DUMP), ""));
        eventually(disk->dumps == 1);
    }
    expect_like(view(neighbour, "/threads"), "{'deadlocks': []}");
    for (size_t i = 0; i < 4; i++) {
        setsockopt(clients[i], SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
                   sizeof(struct linger));
        close(clients[i]);
    }
    expect_like(view(neighbour, "/threads"), "{'deadlocks': []}");
    disk->holds_dumps = false;
    expect_like(view(neighbour, "/heap"), "{'retained_error': null}");
    cr_assert_eq(disk->dumps, 1);
}

static double code_bytes(void)
{
    static const char name[] = "\natoll_code_bytes ";
    return strtod(strstr(get_text("/metrics"), name) + strlen(name), NULL);
}

SERVER_TEST(heap, a_dump_does_not_keep_the_compiler_from_a_neighbour)
{
    DiskFaults *disk = start_on_mock_disk();
    load_ready("Warming", text("'args': ['%s']", scratch_path("go")));
    disk->holds_dumps = true;
    load("Warming",
         "'args': ['fail'], 'vm_options': ['-Xmx16m', '-XX:+HeapDumpOnOutOfMemoryError']");
    eventually(disk->dumps == 1);
    double before = code_bytes();
    write_file("go", "");
    eventually(code_bytes() > before);
    disk->holds_dumps = false;
}

/* Dumper's objects take 16 bytes each in the heap and 41 in a dump, so the estimate is too low. */
SERVER_TEST(heap, a_dump_leaves_room_for_the_database)
{
    DiskFaults *disk = start_on_mock_disk();
    const json_t *isolate = load_ready("Dumper", "'args': ['2000']");
    expect_status(call("POST", path_of(isolate, "/gc"), NULL), 200);
    disk->free_bytes = (256 + 30) << 20;
    expect_problem(call("GET", path_of(isolate, DUMP), NULL), 507, "kept for the database");
    cr_assert_eq(disk->dumps, 0);
    disk->free_bytes = (256 + 77) << 20;
    expect_problem(call("GET", path_of(isolate, DUMP), NULL), 507, "No space left");
}

SERVER_TEST(heap, a_disk_that_refuses_leaves_the_isolate_running)
{
    server_start("--hibernation-bytes", "0");
    const json_t *isolate = load_ready("Dumper", "'args': ['500']");
    size_t entries = entry_count("data");
    struct rlimit usual;
    pid_t host = (pid_t)number_at(isolate, "pid");
    cr_assert_eq(prlimit(host, RLIMIT_FSIZE, NULL, &usual), 0);
    prlimit(host, RLIMIT_FSIZE, &(struct rlimit){16 << 20, usual.rlim_max}, NULL);
    expect_problem(call("GET", path_of(isolate, DUMP), NULL), 507, "File too large");
    cr_assert_eq(entry_count("data"), entries);
    prlimit(host, RLIMIT_FSIZE, &usual, NULL);
    expect_dump(isolate);
}

SERVER_TEST(heap, a_programs_own_dumps_obey_the_rules_for_its_files)
{
    write_file("atoll.conf", "");
    server_start("--config", "atoll.conf");
    mkdir("home", 0700);
    const json_t *isolate = load_ready(
        "Dumper",
        text("'args': ['0', 'here.hprof', '../data/in.hprof', '../atoll.conf.bak'], 'cwd': '%s',"
             "'properties': {'jdk.management.heapdump.allowAnyFileSuffix': 'true'}",
             scratch_path("home")));
    expect_part(logs_of(isolate), "dumps: written; Permission denied; Permission denied;\n");
    cr_assert(exists("home/here.hprof") && !exists("data/in.hprof") && !exists("atoll.conf.bak"));

    isolate = load_ready("Dumper", text("'args': ['0', 'own.hprof', '%s'], 'allow': {'read': []}",
                                        scratch_path("outside.hprof")));
    eventually(strstr(logs_of(isolate), "dumps:")); /* The notice of the refusal comes first. */
    expect_part(logs_of(isolate), "dumps: written; Permission denied;\n");
}

SERVER_TEST(heap, the_path_of_a_dump_on_out_of_memory_is_a_secret)
{
    server_start();
    const char *const paths[] = {scratch_path("SECRET"), "/absent/SECRET"};
    const char *const reports[] = {"Heap dump file created [", "Unable to create /absent/SECRET: "};
    for (size_t i = 0; i < 2; i++) {
        const json_t *isolate =
            run("Exhaust", text("'vm_options': ['-Xmx16m', '-XX:+HeapDumpOnOutOfMemoryError',"
                                " '-XX:HeapDumpPath=%s']",
                                paths[i]));
        expect_part(logs_of(isolate), text("Dumping heap to %s ...\n%s", paths[i], reports[i]));
        const char *shown = as_viewer(isolate, "/logs").body;
        expect_part(shown, "Java heap space\nDumping heap to [redacted]\n");
        cr_assert_null(strstr(shown, "SECRET"), "%s", shown);
    }
    expect_text(read_file(paths[0], NULL), "JAVA PROFILE 1.0.2");
}

SERVER_TEST(heap, a_programs_own_folder_keeps_only_its_last_default_dump)
{
    server_start();
    const char *const options[] = {", '-XX:HeapDumpPath=.'", "", "", ""};
    const char *dumps[4];
    for (size_t i = 0; i < 4; i++) {
        const char *fields = text("'vm_options': ['-Xmx16m', '-XX:+HeapDumpOnOutOfMemoryError'%s],"
                                  " 'args': ['stay']",
                                  options[i]);
        Reply reply = i < 2 ? call("PUT", "/v1/isolates/leak", spec("Exhaust", fields))
                            : call("POST", "/v1/isolates/leak/restart", NULL);
        const json_t *isolate = expect_status(reply, i == 1 ? 200 : 201);
        eventually(strstr(logs_of(isolate), "swallowed"));
        long pid = strtol(logs_of(isolate) + strlen("pid "), NULL, 10);
        dumps[i] = text("data/work/leak/java_pid%ld.hprof", pid);
    }
    cr_assert(exists(dumps[0]) && !exists(dumps[1]) && !exists(dumps[2]));
    expect_text(read_file(dumps[3], NULL), "JAVA PROFILE 1.0.2");
}
