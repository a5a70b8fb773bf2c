/* Stacks count against their program, and go back when its threads no longer need them. */
#include "tests/api/support/client.h"

#include <stdlib.h>

#define MIB (INT64_C(1) << 20)

static const char *const modes[] = {"-Xint", "-Xmixed"};

static int64_t used_bytes(void)
{
    return number_at(get("/v1/server"), "memory.used_bytes");
}

/* Returns the least depth that a thread reached. */
static long dive(const char *fields, const char *limits_met)
{
    json_t *isolate = load("Diver", fields);
    const char *path = path_of(isolate, "/logs?stream=stdout");
    eventually(strchr(get_text("%s", path), '\n'));
    expect_text(show(at(view(isolate, ""), "limits_met")), limits_met);
    return strtol(get_text("%s", path), NULL, 10);
}

SERVER_TEST(stacks, a_thread_that_has_come_back_up_returns_its_pages)
{
    server_start();
    run("Hello", "");
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        int64_t before = used_bytes();
        long depth = dive(text("'args': ['surface', '12'], 'vm_options': ['-Xss8m', '%s'],"
                               " 'limits': {'stack_bytes': 41943040}",
                               modes[i]),
                          "[]");
        cr_assert(depth > 80000, "%ld", depth);
        eventually(used_bytes() - before < 96 * MIB);
    }
}

SERVER_TEST(stacks, those_in_use_have_a_limit_together)
{
    server_start();
    run("Hello", "");
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        int64_t before = used_bytes();
        dive(text("'args': ['stay', '12'], 'vm_options': ['-Xss8m', '%s'],"
                  " 'limits': {'stack_bytes': 20971520}",
                  modes[i]),
             "[\"limits.stack_bytes\"]");
        eventually(used_bytes() - before < 96 * MIB);
    }
}

SERVER_TEST(stacks, the_default_limit_has_room_for_what_xss_promises)
{
    if (!is_full_run())
        cr_skip("it takes 600 MiB");
    server_start();
    cr_assert(dive("'args': ['surface', '1'], 'vm_options': ['-Xss300m']", "[]") > 3000000);
}
