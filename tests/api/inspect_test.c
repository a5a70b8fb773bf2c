/* Looking into a running isolate: collections, the heap, loaders and threads. */
#include "tests/api/support/client.h"

static json_t *collect(const json_t *isolate)
{
    return expect_status(call("POST", path_of(isolate, "/gc"), NULL), 200);
}

SERVER_TEST(inspect, a_collection_frees_what_was_dropped)
{
    server_start();
    const json_t *isolate = load_ready(
        "Script", text("'args': ['keep:8', 'out:kept', 'await:%s', 'drop', 'out:dropped', 'spin']",
                       scratch_path("go")));
    const json_t *heap = view(isolate, "/heap?limit=10000");
    expect_like(at(heap, "items.0"), "{'name': '[J', 'loader': 'bootstrap'}");
    cr_assert(find_like(at(heap, "items"),
                        "{'name': 'Script$Block', 'loader': 'app', 'instances': 128}"));
    cr_assert(number_at(collect(isolate), "heap_after_bytes") >= 8 << 20);
    cr_assert(number_at(view(isolate, ""), "heap_used_bytes") >= 8 << 20);

    write_file("go", "");
    eventually(strstr(logs_of(isolate), "dropped"));
    const json_t *result = collect(isolate);
    cr_assert(number_at(result, "heap_after_bytes") < 4 << 20, "%s", show(result));
    cr_assert(number_at(result, "pause_ns") > 0);
    expect_like(view(isolate, ""), "{'state': 'running'}");
}

SERVER_TEST(inspect, loaders_form_a_tree_until_they_die)
{
    server_start();
    const json_t *isolate = load_ready("Loaders", "'args': ['stay']");
    const char *slow = text_at(view(isolate, "/classes/Loaders$Extra"), "loader");
    collect(isolate);
    const json_t *dropped =
        find_like(at(view(isolate, "/classes?q=Plugin"), "items"), "{'state': 'unloaded'}");
    expect_part(text_at(dropped, "loader"), "=dropped");

    const json_t *loaders = at(view(isolate, "/loaders"), "items");
    cr_assert_eq(json_array_size(loaders), 4, "%s", show(loaders));
    cr_assert(find_like(loaders, "{'name': 'bootstrap', 'parent': null, 'class': null}"));
    cr_assert(find_like(loaders, "{'name': 'platform', 'parent': 'bootstrap'}"));
    cr_assert(find_like(loaders, "{'name': 'app', 'parent': 'platform', 'classes': 5}"));
    const json_t *custom =
        find_like(loaders, "{'class': 'Loaders$Custom', 'parent': 'platform', 'classes': 2}");
    expect_text(text_at(custom, "name"), slow);
    cr_assert(number_at(custom, "metaspace_bytes") > 0);

    unload(isolate);
    expect_like(view(isolate, "/loaders"),
                "{'items': [{'name': 'bootstrap'}, {'name': 'platform'}, {'classes': 5},"
                " {'parent': 'platform', 'classes': 2}, {'parent': 'bootstrap', 'classes': 1}]}");
}

static bool all_are_stuck(const json_t *dump)
{
    return size_at(dump, "deadlocks") == 3 &&
           find_like(at(dump, "items"), "{'name': 'main', 'state': 'BLOCKED'}");
}

static const json_t *deadlock_of(const json_t *dump, const json_t *thread)
{
    return find_like(at(dump, "deadlocks"), text("{'id': %s}", show(at(thread, "deadlock"))));
}

SERVER_TEST(inspect, deadlocks_are_named_with_their_owners)
{
    server_start();
    const json_t *isolate = load("Deadlocks", "");
    Reply reply;
    eventually((reply = call("GET", path_of(isolate, "/threads"), NULL)).status == 200 &&
               all_are_stuck(reply.json));
    const json_t *threads = at(reply.json, "items");

    const json_t *init = find_like(threads, "{'name': 'init-1'}");
    expect_like(init, text("{'initializing': ['Deadlocks$Left'], 'waiting_for': {'kind':"
                           " 'class_init', 'object': 'Deadlocks$Right', 'owner_id': %s}}",
                           show(at(find_like(threads, "{'name': 'init-2'}"), "id"))));
    expect_like(at(init, "stack.0"),
                "{'class': 'Deadlocks$Left', 'method': '<clinit>', 'file': 'Deadlocks.java'}");
    expect_like(deadlock_of(reply.json, init),
                "{'kind': 'class_init', 'threads': ["
                " {'name': 'init-1', 'waits_for': 'Deadlocks$Right', 'held_by': 'init-2'},"
                " {'name': 'init-2', 'waits_for': 'Deadlocks$Left', 'held_by': 'init-1'}]}");

    const json_t *monitor = find_like(threads, "{'name': 'monitor-1'}");
    expect_like(monitor,
                "{'state': 'BLOCKED', 'monitors': ['java.lang.String.class'],"
                " 'waiting_for': {'kind': 'monitor', 'object': 'java.lang.Integer.class'}}");
    expect_like(
        deadlock_of(reply.json, monitor),
        "{'kind': 'monitor', 'threads': [{'held_by': 'monitor-2'}, {'held_by': 'monitor-1'}]}");
    expect_like(deadlock_of(reply.json, find_like(threads, "{'name': 'lock-1'}")),
                "{'threads': [{'held_by': 'lock-2'}, {'held_by': 'lock-1'}]}");
    expect_like(
        find_like(threads, "{'name': 'main'}"),
        text("{'deadlock': null, 'waiting_for': {'owner_id': %s}}", show(at(monitor, "id"))));
    const json_t *left = view(isolate, "/classes/Deadlocks$Left");
    expect_like(left, "{'state': 'initializing', 'init_thread': 'init-1'}");
    cr_assert(number_at(left, "init_ns") > 0);
}

SERVER_TEST(inspect, inspection_may_race_with_the_start_and_the_end)
{
    static const char *const routes[][2] = {
        {"GET", "/threads"}, {"GET", "/heap"}, {"GET", "/loaders"}, {"POST", "/gc"}};
    enum { ROUTES = sizeof routes / sizeof *routes };
    server_start();
    for (int round = 0; round < 30; round++) {
        const json_t *isolate = load(round % 2 ? "Triggers" : "Deadlocks", "");
        sleep_ns(round * MS / 4);
        int calls[ROUTES];
        for (int i = 0; i < ROUTES; i++)
            calls[i] = raw_open(raw_head(routes[i][0], path_of(isolate, routes[i][1]), ""));
        unload(isolate);
        for (int i = 0; i < ROUTES; i++) {
            const char *line = raw_read(calls[i], "\r\n");
            cr_assert(strstr(line, " 200 ") || strstr(line, " 409 "), "%s", line);
            close(calls[i]);
        }
    }
}
