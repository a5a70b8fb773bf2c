/* Virtual threads in isolates of 21 and 25: what the server shows of them, and what it does to
 * them. */
#include "tests/api/support/dozer.h"

#include <stdlib.h>

/* Two carriers, whatever the machine has. */
static json_t *load_scene(const char *main_class, const char *args, const char *limits)
{
    const char *fields = text(
        "'args': [%s], 'limits': {%s}, 'vm_options': ['-XX:ActiveProcessorCount=2']", args, limits);
    json_t *isolate =
        expect_status(call("POST", "/v1/isolates?input=true", spec(main_class, fields)), 201);
    eventually(strchr(logs_of(isolate), '\n'));
    return isolate;
}

static void on_each_release(void (*check)(void))
{
    static const int releases[] = {21, 25};
    for (size_t i = 0; i < sizeof releases / sizeof *releases; i++) {
        server_start("--jdk", jdk_of(releases[i]));
        check();
        server_finish();
    }
}

static json_t *thread_named(const json_t *dump, const char *name)
{
    const json_t *items = json_object_get(dump, "items");
    for (size_t i = 0; i < json_array_size(items); i++)
        if (strcmp(text_at(json_array_get(items, i), "name"), name) == 0)
            return json_array_get(items, i);
    return NULL;
}

static void send_byte(const json_t *isolate)
{
    cr_assert_lt(call("POST", path_of(isolate, "/stdin"), "x").status, 300);
}

static void check_visibility(void)
{
    json_t *isolate = load_scene("Virtuals", "'busy'", "");
    eventually(strcmp(text_at(thread_named(view(isolate, "/threads"), "sleeper"), "state"),
                      "TIMED_WAITING") == 0);
    eventually(json_is_integer(
        json_object_get(thread_named(view(isolate, "/threads"), "spinner"), "carrier_id")));
    const json_t *dump = view(isolate, "/threads");
    expect_like(thread_named(dump, "sleeper"), "{'virtual': true, 'carrier_id': null}");
    expect_like(thread_named(dump, "spinner"), "{'virtual': true, 'state': 'RUNNABLE'}");
    expect_text(text_at(thread_named(dump, "spinner"), "stack.0.method"), "spin");
    expect_like(thread_named(dump, "ForkJoinPool-1-worker-1"), "{'virtual': false}");

    expect_part(get_text("%s", path_of(isolate, "/profile?seconds=1&mode=cpu")), "Virtuals.spin");
    expect_part(get_text("%s", path_of(isolate, "/classes/Virtuals$Late")), "latecomer");
    expect_like(unload(isolate), "{'state': 'unloaded'}");
}

SERVER_TEST(virtual, they_show_in_dumps_profiles_and_class_records_and_die_with_their_isolate)
{
    on_each_release(check_visibility);
}

static void check_causes(void)
{
    static const char *const delays[][2] = {{"nap", "sleeping"},
                                            {"spin", "running"},
                                            {"fetch", "io"},
                                            {"enter", "lock"},
                                            {"acquire", "lock"}};
    const json_t *isolate = load_ready("Planted", "'args': ['virtual', '400']");
    eventually(!strcmp(text_at(view(isolate, "/startup"), "state"), "ready"));
    const json_t *causes = at(view(isolate, "/startup"), "causes");
    for (size_t i = 0; i < sizeof delays / sizeof *delays; i++) {
        const char *method = delays[i][0];
        int64_t ns = strtoll(strstr(logs_of(isolate), method) + strlen(method), NULL, 10);
        const json_t *cause = find_like(
            causes, text("{'name': 'Planted.%s', 'activity': '%s'}", method, delays[i][1]));
        cr_assert(cause && llabs(number_at(cause, "ns") - ns) <= ns / 10, "%s took %ld in %s",
                  method, ns, show(causes));
    }
    cr_assert(find_like(causes, "{'name': 'Planted.nap', 'thread': 'planter'}"));
}

SERVER_TEST(virtual, their_waits_are_causes_of_a_start)
{
    on_each_release(check_causes);
}

static void check_deadlocks(void)
{
    static const char *const scenes[] = {"locks", "monitors", "mixed"};
    json_t *isolates[3];
    for (size_t i = 0; i < 3; i++)
        isolates[i] = load_scene("Virtuals", text("'%s'", scenes[i]), "");
    for (size_t i = 0; i < 3; i++) {
        eventually(figure_of(isolates[i], "deadlocked_threads") == 2);
        const json_t *dump = view(isolates[i], "/threads");
        cr_assert_eq(json_array_size(json_object_get(dump, "deadlocks")), 1);
        cr_assert(
            json_equal(json_object_get(thread_named(dump, "right"), "id"),
                       json_object_get(json_object_get(thread_named(dump, "left"), "waiting_for"),
                                       "owner_id")));
    }
    send_byte(isolates[0]);
    eventually(figure_of(isolates[0], "deadlocked_threads") == 0);
}

SERVER_TEST(virtual, their_deadlocks_are_found_unasked)
{
    on_each_release(check_deadlocks);
}

static void check_limits(void)
{
    json_t *crowd = load_scene("Virtuals", "'crowd', '20000'", "'threads': 16");
    cr_assert_leq(figure_of(crowd, "threads"), 16);
    const json_t *dump = view(crowd, "/threads?limit=1");
    cr_assert_gt(json_integer_value(json_object_get(dump, "total")), 1000);
    cr_assert_lt(json_integer_value(json_object_get(dump, "total")), 1100);
    expect_part(
        atoll_output((const char *[]){"threads", "--data-dir", "data", text_at(crowd, "id"), NULL}),
        "19000 more virtual threads");

    expect_status(hibernate(crowd), 200);
    cr_assert(is_hibernated(crowd));
    send_byte(crowd);
    eventually(strstr(logs_of(crowd), "right"));

    const json_t *flood = run("Virtuals", "'args': ['flood'], 'limits': {'heap_bytes': 33554432},"
                                          "'vm_options': ['-XX:+ExitOnOutOfMemoryError']");
    expect_like(flood, "{'exit_code': 3}");
    expect_part(logs_of(flood), "Java heap space");
}

SERVER_TEST(virtual, they_count_against_the_heap_alone_and_sleep_on_disk)
{
    on_each_release(check_limits);
}

SERVER_TEST(virtual, shared_code_stays_while_one_is_parked_in_it)
{
    server_start("--jdk", jdk_of(25));
    json_t *trainer = load_scene("Strangers", "'trainer'", "");
    json_t *guest = load_scene("Strangers", "'guest'", "");
    send_byte(trainer);
    eventually(strcmp(text_at(view(trainer, ""), "state"), "running") != 0);
    expect_like(view(trainer, ""), "{'exit_code': 0}");
    send_byte(guest);
    eventually(strcmp(text_at(view(guest, ""), "state"), "running") != 0);
    expect_like(view(guest, ""), "{'exit_code': 0}");
}
