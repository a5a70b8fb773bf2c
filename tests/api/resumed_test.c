/* What a restored program finds of its descriptors, threads, clocks, generators and resources. */
#include "tests/api/support/resumed.h"

#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>

/* ---- Descriptors and threads ---- */

static void expect_all_work(const json_t *wired, const char *things)
{
    const json_t *names = parse(text("[%s]", things));
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        const char *answer = ask(wired, name);
        cr_assert(!strcmp(answer, "ok"), "%s: %s\n%s", name, answer, logs_of(wired));
    }
}

static void check_wires(void)
{
    const char *things = "'accept', 'fixed', 'select', 'wakeup', 'asynchronous', 'unix', 'pipe',"
                         " 'loop', 'half-loop', 'unix-loop', 'unix-half-loop', 'unused', 'watch',"
                         " 'options', 'threads'";
    const char *fields = text("'args': [%s, 'datagram']", things);
    json_t *first = expect_started(open_desk("first", "Wired", fields), "");
    json_t *copy = expect_resumed(open_desk("copy", "Wired", fields));
    expect_all_work(copy, things);
    expect_all_work(first, text("%s, 'datagram'", things));
    unload(copy);
    expect_all_work(expect_resumed(kill_and_restart(first)), text("%s, 'datagram'", things));
}

SERVER_TEST(resumed, descriptors_and_the_threads_that_wait_in_them_go_on)
{
    server_start();
    check_wires();
}

SERVER_TEST(resumed, a_socket_is_not_taken_from_a_run_that_listens_on_it)
{
    server_start();
    const char *fields = text("'args': ['unix'], %s", at_home());
    json_t *first = expect_resumed(kill_and_restart(open_desk("first", "Wired", fields)));
    expect_text(ask(first, "unix"), "ok");
    expect_started(open_desk("copy", "Wired", fields), "wired.sock cannot be opened again");
}

SERVER_TEST(resumed, a_chosen_udp_port_is_never_exchanged_for_another)
{
    server_start();
    const char *thing = text("udp%d", free_port());
    json_t *first = open_desk("first", "Wired", text("'args': ['%s']", thing));
    first = expect_resumed(kill_and_restart(first));
    const json_t *copy = declare_copy(first, "copy");
    eventually(strstr(show(at(view(copy, ""), "snapshot_note")), "cannot be bound again"));
}

SERVER_TEST(resumed, a_write_that_waits_is_not_cut_short)
{
    server_start();
    json_t *wired = open_desk("wired", "Wired", "'args': ['flood']");
    expect_part(text_at(wired, "snapshot_note"), "cannot be stopped in");
    expect_text(ask(wired, "flood"), "ok");
}

SERVER_TEST(resumed, clients_that_come_early_wait_and_are_in_no_snapshot)
{
    server_start();
    int port;
    int listener = reserve_port(&port);
    cr_assert(listen(listener, 1) == 0);
    json_t *first = expect_status(
        call("PUT", "/v1/isolates/r",
             spec("Resources", text("'args': ['%d'], 'snapshot': true, 'ready': {'port': 8081},"
                                    " 'ports': {'8080': 0, '8081': 0}",
                                    port))),
        201);
    eventually(size_at(first = view(first, ""), "ports") == 1);
    int clients[200]; /* More than its backlog. */
    for (size_t i = 0; i < sizeof clients / sizeof *clients; i++)
        send_get(clients[i] = dial((int)number_at(first, "ports.0.host_port")),
                 i ? "/" : "/secret");
    int told;
    eventually((told = accept(listener, NULL, NULL)) >= 0);
    close(told);
    for (size_t i = 0; i < sizeof clients / sizeof *clients; i++)
        expect_part(read_answer(clients[i]), "secret");
    expect_text(ask(expect_resumed(kill_and_restart(first)), "other"), "other");
}

static json_t *declare_early(const char *name, const char *thing)
{
    return expect_status(
        call("PUT", text("/v1/isolates/%s", name),
             spec("Wired",
                  text("'args': ['%s'], 'snapshot': true, 'ports': {'8080': 0}, 'cwd': '%s'", thing,
                       scratch_path("")))),
        201);
}

static void expect_no_capture(const json_t *isolate)
{
    eventually(strstr(show(at(view(isolate, ""), "snapshot_note")), "could not be kept waiting"));
    expect_like(view(isolate, ""), "{'snapshot_id': null}");
}

SERVER_TEST(resumed, a_client_that_cannot_be_held_prevents_the_capture)
{
    server_start();
    const json_t *wired = declare_early("unix", "early-unix");
    struct sockaddr_un name = {AF_UNIX, "early.sock"};
    int client = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    eventually(connect(client, (struct sockaddr *)&name, sizeof name) == 0);
    expect_no_capture(wired);

    int port = free_port();
    wired = declare_early("udp", text("early-udp%d", port));
    eventually(strstr(logs_of(wired), "bound"));
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    cr_assert(sendto(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), "x", 1, 0,
                     (struct sockaddr *)&address, sizeof address) == 1);
    expect_no_capture(wired);
}

SERVER_TEST(resumed, a_number_that_may_be_an_address_is_never_changed)
{
    server_start();
    json_t *wired = open_desk(
        "doubtful", "Wired",
        "'args': ['lookalikes'], 'vm_options': ['--add-opens=java.base/java.nio=ALL-UNNAMED']");
    expect_part(text_at(wired, "snapshot_note"), "may or may not be an address");
    expect_text(ask(kill_and_restart(wired), "lookalikes"), "ok");
}

SERVER_TEST(resumed, connections_to_others_appear_closed)
{
    server_start();
    int port;
    cr_assert(listen(reserve_port(&port), 16) == 0);
    json_t *wired = open_desk("wired", "Wired", text("'args': ['%d']", port));
    expect_text(ask(wired, text("%d", port)), "open");
    expect_text(ask(expect_resumed(kill_and_restart(wired)), text("%d", port)), "-1 end true");
}

SERVER_TEST(resumed, a_pool_finds_its_connections_old_enough_to_test)
{
    server_start();
    int port;
    cr_assert(listen(reserve_port(&port), 16) == 0);
    const char *fields = text("'args': ['%d', 'rested']", port);
    open_desk("first", "Wired", fields);
    expect_text(ask(expect_resumed(open_desk("copy", "Wired", fields)), "rested"), "true");
}

/* ---- Clocks ---- */

static int64_t ask_number(const json_t *isolate, const char *question)
{
    char *end;
    const char *answer = ask(isolate, question);
    int64_t number = strtoll(answer, &end, 10);
    cr_assert(*answer && !*end, "%s", answer);
    return number;
}

static void check_clocks(void)
{
    enum { ROUNDING_TICKS = 3 };
    json_t *first = open_desk("clocks", "Clocks", "");
    int64_t began = ask_number(first, "began");
    sleep_ns(500 * MS);
    int64_t last = ask_number(first, "nanos");
    json_t *second = expect_resumed(kill_and_restart(first));
    cr_assert_eq(ask_number(second, "began"), began);
    cr_assert_gt(ask_number(second, "nanos"), last);
    cr_assert_leq(ask_number(second, "excess"), ROUNDING_TICKS);
    cr_assert_geq(ask_number(second, "slept"), 1000 * MS);
    expect_text(ask(second, "distant"), "false");
    cr_assert_leq(ask_number(second, "nanos") / MS, (time(NULL) + 2) * 1000 - began);
}

SERVER_TEST(resumed, clocks_move_on_and_timers_do_not_catch_up)
{
    server_start();
    check_clocks();
}

/* ---- Generators ---- */

static void check_dice(void)
{
    json_t *runs[] = {expect_started(open_desk("a", "Dice", ""), ""),
                      expect_resumed(open_desk("b", "Dice", "")),
                      expect_resumed(open_desk("c", "Dice", ""))};
    int count = 0;
    for (const char *a; *(a = ask(runs[0], text("%d", count))); count++) {
        const char *b = ask(runs[1], text("%d", count));
        const char *c = ask(runs[2], text("%d", count));
        int equals = !strcmp(a, b) + !strcmp(a, c) + !strcmp(b, c);
        cr_expect(strstr(a, "free ") == a ? equals == 0 : strstr(a, "seeded ") == a && equals == 3,
                  "%s\n%s\n%s", a, b, c);
    }
    cr_assert_gt(count, 60);
}

SERVER_TEST(resumed, copies_draw_different_values_unless_they_gave_a_seed)
{
    server_start();
    check_dice();
}

SERVER_TEST(resumed, so_it_is_on_21)
{
    server_start("--jdk", jdk_of(21));
    check_wires();
    check_dice();
}

SERVER_TEST(resumed, so_it_is_on_25)
{
    server_start("--jdk", jdk_of(25));
    check_wires();
    check_dice();
    check_clocks();
}

/* ---- CRaC ---- */

static json_t *open_resources(const char *name, const char *words)
{
    return open_desk(name, "Resources", text("'args': [%s]", words));
}

static void expect_events(const json_t *isolate, const char *events)
{
    const char *so_far;
    eventually(strlen(so_far = ask(isolate, "")) >= strlen(events) ||
               strstr(events, so_far) != events);
    expect_text(so_far, events);
}

SERVER_TEST(resumed, resources_are_told_in_order)
{
    server_start();
    json_t *first = open_resources("r", "'a', 'fails', 'b'");
    expect_events(first, "-b -fails -a +a +fails +b");
    json_t *second = expect_resumed(kill_and_restart(first));
    expect_events(second, "-b -fails -a +a +fails +b");
    eventually(strstr(logs_of(second), "IllegalStateException: fails"));
}

SERVER_TEST(resumed, a_resource_can_refuse)
{
    server_start();
    json_t *isolate = open_resources("r", "'a', 'refuses', 'b'");
    expect_like(isolate, "{'snapshot_id': null}");
    expect_part(text_at(isolate, "snapshot_note"), "IllegalStateException: refuses");
    expect_events(isolate, "-b -refuses -a +a +refuses +b");
    expect_part(ask(isolate, "checkpoint"), "+b CheckpointException[refuses]");
    expect_events(open_resources("nested", "'nests', 'checkpoint'"),
                  "-nests CheckpointException[] +nests returned");
}

SERVER_TEST(resumed, a_program_can_choose_the_moment)
{
    server_start();
    json_t *early = open_resources("early", "'fails', 'checkpoint', 'late'");
    expect_events(early, "-fails +fails RestoreException[fails]");
    expect_events(expect_resumed(kill_and_restart(early)), "-fails +fails RestoreException[fails]");

    json_t *warmed = open_resources("warmed", "'a'");
    ask(warmed, "warm");
    expect_text(ask(warmed, "checkpoint"), "-a +a warm -a +a returned");
    eventually(strcmp(text_at(view(warmed, ""), "snapshot_id"), text_at(warmed, "snapshot_id")));
    ask(warmed, "since");
    expect_events(expect_resumed(kill_and_restart(warmed)), "-a +a warm -a +a returned");
}

/* ---- A database ---- */

/* H2 writes a commit out at once only with WRITE_DELAY=0. */
SERVER_TEST(resumed, h2_loses_no_committed_row)
{
    enum { KILL, WRITE_AND_KILL, CRASH, DELETE, WRITE_AND_CRASH, WRITE_AND_DELETE, KINDS };
    const char *fields = text("%s, 'restart': 'always', 'classpath': ['" PROGRAMS "', '" JARS
                              "/h2.jar'], 'args': ['jdbc:h2:./rows;WRITE_DELAY=0']",
                              at_home());
    server_start();
    json_t *rows = open_desk("rows", "Rows", fields);
    int rounds = is_full_run() ? 100 : KINDS;
    int count = 0;
    int restores = 0;
    uint32_t chance = 1;
    for (int round = 0; round < rounds; round++) {
        chance = chance * 1103515245 + 12345;
        int kind = round < KINDS ? round : (int)(chance >> 16) % KINDS;
        bool writes = kind == WRITE_AND_KILL || kind >= WRITE_AND_CRASH;
        for (int i = 0; writes && i < 3; i++) {
            const char *totals = ask(rows, text("%d", ++count));
            cr_assert_eq(strtol(totals, NULL, 10), count, "%s", totals);
        }
        if (kind == CRASH || kind == WRITE_AND_CRASH) {
            eventually(number_at(get("/v1/server"), "store.pending_bytes") == 0);
            server_end(SIGKILL);
            server_start();
            eventually(json_is_true(at(rows = get("/v1/isolates/rows"), "ready")));
        } else if (kind == DELETE || kind == WRITE_AND_DELETE) {
            unload(rows);
            rows = open_desk("rows", "Rows", fields);
        } else {
            rows = kill_and_restart(rows);
        }
        expect_text(ask(rows, ""), text("%d %d", count, count * (count + 1) / 2));
        restores += writes ? (expect_started(rows, "rows.mv.db has changed"), 0)
                           : json_is_true(at(rows, "restored"));
    }
    cr_log_info("%d rounds, %d rows, %d restores", rounds, count, restores);
    cr_assert_gt(restores, 0);
}
