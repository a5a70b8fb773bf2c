/* Stacks count against their program, and go back when its threads no longer need them. */
#include "tests/api/support/client.h"

#include <stdio.h>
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

static long server_mappings(void)
{
    FILE *maps = fopen(text("/proc/%d/maps", server.pid), "re");
    cr_assert(maps);
    long count = 0;
    for (int c = 0; (c = getc(maps)) != EOF;)
        count += c == '\n';
    fclose(maps);
    return count;
}

SERVER_TEST(stacks, threads_share_mappings_as_programs_come_and_go)
{
#ifdef ATOLL_SANITIZE
    cr_skip_test("a sanitizer maps memory for each thread");
#endif
    enum { HOGS = 20 };
    server_start();
    run("Hello", "");
    long before = server_mappings();
    json_t *hogs[HOGS];
    for (int i = 0; i < HOGS; i++)
        hogs[i] = load_ready("Hog", "'args': ['threads', '30']");
    for (int i = 0; i < HOGS; i += 2)
        unload(hogs[i]);
    load_ready("Hog", "'args': ['threads', '300']");
    long added = server_mappings() - before;
    cr_assert(added < 150, "%ld mappings for 600 threads", added);
}

/* No guard lies between these stacks, so an overflow that went too far would spoil an idle one. */
SERVER_TEST(stacks, the_smallest_overflow_beside_each_other)
{
    server_start();
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        const char *options = text("'vm_options': ['-Xss144k', '%s']", modes[i]);
        cr_assert(dive(text("'args': ['stay', '40'], %s", options), "[]") > 1000);
    }
}
