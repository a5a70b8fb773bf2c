/* Profiles, and the account of a start. Times are held to those that the program has measured, or
 * to one another, which no load on the machine can upset. */
#include "tests/api/support/celled.h"
#include "tests/api/support/dozer.h"

#include <stdlib.h>

/* The nanoseconds of the collapsed lines that hold part. Checks the form of each line. */
static int64_t time_in(const char *collapsed, const char *part)
{
    int64_t microseconds = 0;
    for (const char *end; (end = strchr(collapsed, '\n')); collapsed = end + 1) {
        const char *space = strchr(collapsed, ' ');
        char *after;
        int64_t time = strtoll(space, &after, 10);
        cr_assert(time > 0 && after == end, "%.*s", (int)(end - collapsed), collapsed);
        if (memmem(collapsed, (size_t)(space + 1 - collapsed), part, strlen(part)))
            microseconds += time;
    }
    cr_assert(!*collapsed);
    return microseconds * 1000;
}

static const char *profile_of(const json_t *isolate, const char *query)
{
    return get_text("%s?%s", path_of(isolate, "/profile"), query);
}

static int64_t sum_of(const json_t *list)
{
    int64_t ns = 0;
    for (size_t i = 0; i < json_array_size(list); i++)
        ns += number_at(json_array_get(list, i), "ns");
    return ns;
}

static json_t *start_when(const json_t *isolate, const char *state)
{
    eventually(!strcmp(text_at(view(isolate, "/startup"), "state"), state));
    json_t *start = view(isolate, "/startup");
    cr_assert_eq(sum_of(at(start, "causes")), number_at(start, "total_ns"), "%s", show(start));
    cr_assert_eq(sum_of(at(start, "kinds")), number_at(start, "total_ns"));
    return start;
}

#define expect_near(found, wanted, what) \
    cr_assert(llabs((found) - (wanted)) <= (wanted) / 10, "%s: %ld, not %ld", what, found, wanted)

/* How a stack ends whose thread is in Thread.sleep. */
static const char *sleep_frames(void)
{
    int release = default_release();
    return text(";java.lang.Thread.sleep%s;[sleeping] ",
                release == 17   ? ""
                : release == 21 ? ";java.lang.Thread.sleep0"
                                : ";java.lang.Thread.sleepNanos;java.lang.Thread.sleepNanos0");
}

static void expect_planted(const json_t *isolate, const char *thread)
{
    const struct {
        const char *method, *activity, *leaf;
    } delays[] = {{"nap", "sleeping", sleep_frames()},
                  {"spin", "running", ""},
                  {"fetch", "io", ";"},
                  {"enter", "lock", ";[lock] "},
                  {"acquire", "lock", ";"}};
    const json_t *start = start_when(isolate, "ready");
    const char *collapsed = profile_of(isolate, "phase=startup");
    cr_assert_eq(number_at(start, "total_ns"), number_at(view(isolate, ""), "ready_ns"));
    cr_assert(number_at(start, "explained_ns") >= number_at(start, "total_ns") / 100 * 95);
    for (size_t i = 0; i < sizeof delays / sizeof *delays; i++) {
        const char *method = delays[i].method;
        int64_t ns = strtoll(strstr(logs_of(isolate), method) + strlen(method), NULL, 10);
        const json_t *cause =
            find_like(at(start, "causes"), text("{'name': 'Planted.%s', 'activity': '%s', "
                                                "'kind': 'method', 'thread': '%s'}",
                                                method, delays[i].activity, thread));
        cr_assert(cause, "no %s in %s", method, show(start));
        expect_near(number_at(cause, "ns"), ns, method);
        expect_near(time_in(collapsed, text(";Planted.%s%s", method, delays[i].leaf)), ns, method);
    }
    const char *cpu = profile_of(isolate, "mode=cpu");
    cr_assert(time_in(cpu, "Planted.spin") > 10 * time_in(cpu, "Planted.nap"), "%s", cpu);
    cr_assert_eq(time_in(collapsed, "Net.accept;[io]"), 0, "it goes on past ready: %s", collapsed);
}

SERVER_TEST(profiles, planted_delays_are_found_in_whichever_thread_the_start_waits_for)
{
    static const char *const ways[] = {"main", "join", "latch", "select"};
    const json_t *isolates[4];
    server_start();
    for (size_t i = 0; i < 4; i++)
        isolates[i] = load_ready("Planted", text("'args': ['%s', '600']", ways[i]));
    for (size_t i = 0; i < 4; i++)
        expect_planted(isolates[i], i ? "planter" : "main");

    const char *before = show(view(isolates[1], "/startup"));
    server_end(SIGTERM);
    server_start();
    expect_text(show(view(isolates[1], "/startup")), before);
}

SERVER_TEST(profiles, the_path_is_found_past_the_jdks_threads_and_an_idle_main)
{
    server_start();
    const json_t *tool = load("Causes", "'args': ['tool'], 'allow': {'exec': true}");
    const json_t *warmer = load("Causes", "'args': ['warmer'], 'ready': {'log': 'warm'}");
    const json_t *worker = load("Causes", "'args': ['worker']");
    const json_t *start = start_when(tool, "ended");
    expect_like(at(start, "causes.0"), "{'name': 'Causes.main', 'activity': 'io'}");
    expect_like(start, "{'guessed': false}");
    start = start_when(warmer, "ready");
    expect_like(at(start, "causes.0"), "{'name': 'Causes.nap', 'thread': 'warmer'}");
    expect_like(start, "{'guessed': true}");
    expect_status(call("DELETE", path_of(worker, ""), NULL), 200);
    expect_like(at(start_when(worker, "ended"), "causes.0"),
                "{'name': 'Causes.nap', 'thread': 'worker'}");
}

SERVER_TEST(profiles, a_native_call_that_is_under_way_is_a_cause)
{
    server_start();
    const char *body = spec("Celled", native_steps("'out:up', 'getchar'"));
    const json_t *isolate = expect_status(call("POST", "/v1/isolates?input=true", body), 201);
    eventually(strstr(logs_of(isolate), "up"));
    sleep_ns(300 * MS);
    eventually(time_in(profile_of(isolate, "phase=startup"), ";Celled.perform ") >= 250 * MS);
    cr_assert_lt(call("POST", path_of(isolate, "/stdin"), "x").status, 300);
    start_when(isolate, "ended");
    cr_assert_geq(time_in(profile_of(isolate, "phase=startup"), ";Celled.perform "), 250 * MS);
}

SERVER_TEST(profiles, causes_are_not_charged_to_the_wrong_party)
{
    server_start();
    const json_t *causes = at(start_when(run("Causes", "'args': ['callers']"), "ended"), "causes");
    cr_assert(find_like(causes, "{'text': 'Sleeping in Causes.nap for Causes.rest'}"), "%s",
              show(causes));
    cr_assert(find_like(causes, "{'text': 'Sleeping in Causes.nap for Causes.main'}"));
    cr_assert(find_like(causes, "{'text': 'Sleeping in Causes.main'}"));

    const json_t *collects =
        view(run("Causes", "'args': ['collects']"), "/classes/Causes$Collects");
    cr_assert(number_at(collects, "init_self_ns") < number_at(collects, "init_ns") / 2, "%s",
              show(collects));

    const json_t *old = load_ready("Script", "'name': 'shop', 'ready': {'port': 1},"
                                             " 'args': ['hook:sleep', 'out:up', 'sleep']");
    expect_part(text_at(view(old, "/startup"), "summary"), "has not listened on port 1,");
    const json_t *new =
        expect_status(call("POST", path_of(old, "/restart?grace=300ms"), NULL), 201);
    const json_t *queued = find_like(at(start_when(new, "starting"), "causes"),
                                     "{'kind': 'launch', 'activity': 'waiting'}");
    expect_text(text_at(queued, "text"), "Waiting for the run that it replaces to stop");
    cr_assert(number_at(queued, "ns") >= 300 * MS);
}

SERVER_TEST(profiles, a_full_profile_keeps_the_waits_that_were_not_over)
{
    if (!is_full_run())
        cr_skip_test("it takes both processors for seconds");
    server_start();
    const json_t *start = start_when(load("Causes", "'args': ['crowd']"), "cut");
    expect_like(at(start, "causes.0"), "{'name': 'Causes.main', 'activity': 'sleeping'}");
    cr_assert(number_at(start, "total_ns") < 120000 * MS);
}

SERVER_TEST(profiles, an_initialiser_that_is_still_running_comes_first)
{
    server_start();
    const json_t *isolate =
        load_ready("Causes", text("'args': ['open'], 'cwd': '%s'", scratch_path("")));
    eventually(number_at(view(isolate, "/classes/Causes$Inner"), "init_ns") > 1000 * MS);
    expect_like(view(isolate, "/classes/Causes$Inner"),
                "{'stack': [{'class': 'Causes$Outer', 'method': '<clinit>'}, {'method': 'main'}]}");
    const json_t *ranked = at(view(isolate, "/classes?sort=self_ns"), "items");
    expect_like(at(ranked, "0"), "{'name': 'Causes$Inner', 'state': 'initializing'}");
    const json_t *outer = find_like(ranked, "{'name': 'Causes$Outer', 'state': 'initializing'}");
    cr_assert(number_at(outer, "init_self_ns") >= 100 * MS);
    cr_assert(number_at(outer, "init_ns") >=
              number_at(outer, "init_self_ns") + number_at(ranked, "0.init_ns"));
    cr_assert(
        find_like(at(view(isolate, "/trace"), "traceEvents"),
                  "{'cat': 'init', 'name': 'Causes$Inner', 'args': {'state': 'initializing'}}"));
    const json_t *start = start_when(isolate, "starting");
    expect_like(at(start, "causes.0"),
                "{'kind': 'init', 'name': 'Causes$Inner', 'activity': 'sleeping', 'open': true}");
    expect_part(text_at(start, "summary"), "Sleeping in the initialiser of Causes$Inner has taken");

    write_file("go", "");
    expect_like(at(start_when(isolate, "ended"), "causes.0"),
                "{'name': 'Causes$Inner', 'open': false}");
    const json_t *inner = view(isolate, "/classes/Causes$Inner");
    expect_like(inner, "{'state': 'initialized'}");
    cr_assert(number_at(inner, "self_ns") < 2 * number_at(inner, "init_ns"), "%s", show(inner));
}

SERVER_TEST(profiles, a_trigger_is_the_stack_at_that_moment)
{
    server_start();
    const json_t *isolate = run("Causes", "'args': ['trigger']");
    const json_t *base = view(isolate, "/classes/Causes$Base");
    expect_like(base, "{'stack': [{'class': 'Causes$Helper', 'method': 'use'},"
                      " {'class': 'Causes', 'method': 'main', 'file': 'Causes.java'}], 'chain': ["
                      " {'name': 'Causes$Base', 'init_trigger': 'subclass'},"
                      " {'name': 'Causes$Heavy', 'init_trigger': 'getstatic'},"
                      " {'name': 'Causes$Helper', 'phase': 'call', 'loader': 'app'},"
                      " {'name': 'Causes', 'init_trigger': 'main', 'triggered_by': null}]}");
    /* Helper was first used on the line before. */
    int64_t line = number_at(view(isolate, "/classes/Causes$Helper"), "stack.0.line") + 1;
    cr_assert_eq(number_at(base, "stack.1.line"), line);
    cr_assert_eq(number_at(base, "load_stack.1.line"), line);
    expect_text(text_at(base, "chain.2.trigger_site"), text("Causes.main(Causes.java:%ld)", line));

    isolate = run("Causes", "'args': ['deep']");
    const json_t *deep = view(isolate, "/classes/Causes$First");
    cr_assert_eq(size_at(deep, "stack"), 1025);
    expect_like(at(deep, "stack.1024"), "{'method': '[deeper]'}");
    cr_assert(time_in(profile_of(isolate, ""), "[deeper];Causes.descend;") >= 20 * MS);
}

SERVER_TEST(profiles, stacks_outlive_their_classes)
{
    server_start("--class-cache-bytes", "0");
    const json_t *isolate = run("Causes", "'args': ['transient']");
    const json_t *first = view(isolate, "/classes/Causes$First");
    expect_like(first, "{'state': 'unloaded'}");
    expect_like(at(first, "stack.0"), "{'class': 'Causes', 'method': 'descend'}");
    cr_assert(time_in(profile_of(isolate, ""), "Causes.descend;Causes.nap;") >= 20 * MS);
}

SERVER_TEST(profiles, records_that_are_kept_have_their_stacks)
{
    server_start("--max-class-records", "100");
    const json_t *isolate = run("ManyClasses", "'args': ['300']");
    const char *name = text_at(view(isolate, "/classes?id=99"), "items.0.name");
    cr_assert(size_at(view(isolate, text("/classes/%s", encode(name))), "load_stack") > 0);
}

SERVER_TEST(profiles, threads_of_one_name_are_told_apart)
{
    server_start();
    const json_t *isolate = run("Causes", "'args': ['twins']");
    const json_t *events = at(view(isolate, "/trace"), "traceEvents");
    cr_assert_neq(number_at(find_like(events, "{'cat': 'init', 'name': 'Causes$First'}"), "tid"),
                  number_at(find_like(events, "{'cat': 'init', 'name': 'Causes$Second'}"), "tid"));
    int64_t id = number_at(view(isolate, "/classes/Causes$Second"), "init_thread_id");
    cr_assert(find_like(at(view(isolate, "/profile?format=json"), "threads"),
                        text("{'id': %ld, 'name': 'twin'}", id)));
}

SERVER_TEST(profiles, the_next_seconds_are_sampled_in_compiled_and_inlined_frames)
{
    server_start();
    const json_t *isolate = load_ready("Causes", "'args': ['hot'], 'ready': {'log': 'repeating'}");
    eventually(!strstr(get_text("/metrics"), "\natoll_compilations_total 0\n"));
    const char *wall = profile_of(isolate, "seconds=1");
    int64_t busy_ns = time_in(wall, "Causes.main;Causes.repeat");
    expect_near(busy_ns, 1000 * MS, wall);
    cr_assert(time_in(wall, ";Causes.outer;Causes.inner") > busy_ns / 2, "%s", wall);
    expect_near(time_in(wall, text("Causes.nap%s", sleep_frames())), 1000 * MS, wall);
    const char *cpu = profile_of(isolate, "seconds=500ms&mode=cpu");
    cr_assert(time_in(cpu, "Causes.inner") > 0 && time_in(cpu, "Causes.nap") < MS, "%s", cpu);
    expect_like(view(isolate, "/profile?seconds=100ms&format=json"),
                text("{'duration_ns': %ld}", 100 * MS));
}

SERVER_TEST(profiles, short_bursts_are_not_charged_to_the_waits_between_them)
{
    server_start();
    const char *cpu = profile_of(load_ready("Causes", "'args': ['bursts']"), "seconds=2&mode=cpu");
    cr_assert(time_in(cpu, "Causes.burst") > time_in(cpu, "Causes.nap"), "%s", cpu);
}

SERVER_TEST(profiles, looking_for_deadlocks_is_part_of_the_wait_for_a_lock)
{
    server_start();
    const json_t *isolate =
        load_ready("Causes", "'args': ['queue'], 'ready': {'log': 'repeating'}");
    const char *wall = profile_of(isolate, "seconds=1500ms");
    expect_near(time_in(wall, "Unsafe.park;[lock] "), 1500 * MS, wall);
    cr_assert_eq(time_in(wall, "Unsafe.park"), time_in(wall, "Unsafe.park;[lock] "), "%s", wall);
}

SERVER_TEST(profiles, collection_and_waiting_for_a_turn_are_told_from_running)
{
    server_start();
    const json_t *isolate = load_ready("Causes", "'args': ['garbage']");
    const char *wall = profile_of(isolate, "seconds=500ms");
    cr_assert(time_in(wall, "java.lang.Runtime.gc;[gc] ") > time_in(wall, "Causes.main") / 2, "%s",
              wall);
    unload(isolate);

    isolate = load_ready("Causes", "'args': ['hot'], 'limits': {'cpu_percent': 2}");
    wall = profile_of(isolate, "seconds=1");
    cr_assert(time_in(wall, ";[turn] ") > time_in(wall, "Causes.main") / 2, "%s", wall);
}

SERVER_TEST(profiles, a_start_that_never_ends_is_cut_and_reading_it_wakes_nobody)
{
    server_start();
    const json_t *isolate = load_ready("Sleeper", "'ready': {'timeout_seconds': 1}");
    expect_like(at(start_when(isolate, "cut"), "causes.0"),
                "{'activity': 'sleeping', 'open': true}");

    isolate = load_ready("Sleeper", "");
    expect_status(hibernate(isolate), 200);
    int64_t before_ns = number_at(start_when(isolate, "starting"), "total_ns");
    sleep_ns(200 * MS);
    const json_t *start = start_when(isolate, "starting");
    cr_assert(number_at(start, "total_ns") >= before_ns + 200 * MS);
    cr_assert(number_at(find_like(at(start, "causes"), "{'name': 'Sleeper.main', 'open': true}"),
                        "ns") >= 200 * MS);
    expect_like(view(isolate, ""), "{'hibernated': true, 'wakes': 0}");

    isolate = load_ready(
        "Script", text("'args': ['out:up', 'await:%s', 'out:on', 'sleep']", scratch_path("go")));
    expect_status(hibernate(isolate), 200);
    write_file("go", "");
    eventually(find_like(at(start_when(isolate, "starting"), "causes"),
                         "{'name': 'Script.perform', 'activity': 'sleeping', 'open': true}"));
    cr_assert(is_hibernated(isolate));
}

SERVER_TEST(profiles, a_profile_ends_with_its_isolate_or_its_client)
{
    server_start();
    const json_t *isolate = load_ready("Sleeper", "'vm_options': ['-Xrecords:off']");
    const char *request = raw_head("GET", path_of(isolate, "/profile?seconds=600"), "");
    int leaver = raw_open(request);
    int stayer = raw_open(request);
    const char *brief = profile_of(isolate, "seconds=200ms");
    cr_assert(time_in(brief, "Sleeper.main") >= 199 * MS, "%s", brief);
    close(leaver);
    expect_problem(call("GET", path_of(isolate, "/startup"), NULL), 404, "-Xrecords:off");
    unload(isolate);
    expect_part(raw_read(stayer, "Sleeper.main;"), "200 OK");
    close(stayer);

    static const char *const refusals[][2] = {
        {"seconds=0", "above 0"},    {"seconds=601", "600 at most"},
        {"seconds=soon", "seconds"}, {"seconds=1&phase=startup", "not both"},
        {"mode=heap", "mode"},       {"phase=end", "phase"},
        {"format=svg", "format"}};
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)
        expect_problem(call("GET", path_of(isolate, text("/profile?%s", refusals[i][0])), NULL),
                       400, refusals[i][1]);
    expect_problem(call("GET", path_of(isolate, "/profile?seconds=1"), NULL), 409, "not running");
}
