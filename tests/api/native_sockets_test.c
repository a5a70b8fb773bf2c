/* A socket of native code's counts as one of Java's does. */
#include "tests/api/support/dozer.h"

static void expect_to_count(const char *way)
{
    server_start();
    const json_t *isolate = load_ready(
        "NativeServer", text("'properties': {'library': '" NATIVE_SERVER "'}, 'args': ['%s'], "
                             "'allow': {'jni': true}",
                             way));
    eventually(*logs_of(isolate));
    expect_like(view(isolate, ""),
                text("{'ready': true, 'ports': [{'port': %ld, 'address': '127.0.0.1'}]}",
                     strtol(logs_of(isolate), NULL, 10)));

    expect_like(expect_status(hibernate(isolate), 200), "{'hibernated': true}");
    int client = dozer_connect(isolate);
    eventually(figure_of(isolate, "wakes") == 1);
    expect_like(expect_status(hibernate(isolate), 200), "{'hibernated': true}");
    cr_assert(dozer_ask_on(client, "ping"));
    eventually(figure_of(isolate, "wakes") == 2);

    close(client);
    eventually(json_is_false(json_object_get(view(isolate, ""), "ready")));
    expect_like(view(isolate, ""), "{'state': 'running', 'ports': []}");
}

SERVER_TEST(native_sockets, they_make_it_ready_and_wake_it)
{
    expect_to_count("in a native method");
}

SERVER_TEST(native_sockets, so_do_those_of_a_librarys_own_thread)
{
    expect_to_count("aside");
}
