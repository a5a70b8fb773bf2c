/* Hibernation in a server that has little address space, or no privileges. */
#include "tests/api/support/dozer.h"

#include <grp.h>
#include <sys/prctl.h>
#include <sys/resource.h>

enum { NOBODY = 65534 };

static void sleep_and_wake(void)
{
    server_start();
    const json_t *isolate = load_ready("Dozer", "'vm_options': ['-Xmx96m'], 'args': [" STOCK "]");
    static const char *const steps[] = {"reflect", "keep:24", "gc", "drop", "gc", "churn:200"};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        eventually(hibernate(isolate).status == 200);
        cr_assert(figure_of(isolate, "resident_bytes") < 8 * MIB &&
                  server_figure("hibernation.disk_bytes") > 0);
        cr_assert(dozer_ask(isolate, steps[i]) && dozer_ask(isolate, "check"), "%s: %s", steps[i],
                  logs_of(isolate));
    }
    cr_assert(server_figure("hibernation.failures") == 0);
}

static void sleep_and_wake_within(int resource, rlim_t bytes)
{
    cr_assert(setrlimit(resource, &(struct rlimit){bytes, bytes}) == 0);
    sleep_and_wake();
}

/* This counts the same pages as strict overcommit does. */
SERVER_TEST(straits, with_a_limit_on_writable_memory)
{
    sleep_and_wake_within(RLIMIT_DATA, 600 * MIB);
}

SERVER_TEST(straits, with_a_limit_on_address_space)
{
    sleep_and_wake_within(RLIMIT_AS, 2048 * MIB);
}

/* A change of user clears the signal that ends the test with its runner, and hides it in /proc. */
SERVER_TEST(straits, as_a_user_who_is_not_root)
{
    if (geteuid() == 0) {
        cr_assert(chown(".", NOBODY, NOBODY) == 0 && setgroups(0, NULL) == 0);
        cr_assert(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        prctl(PR_SET_DUMPABLE, 1);
    }
    if (access(ATOLL, X_OK) != 0 || access(SOURCE_DIR, X_OK) != 0)
        cr_skip_test("that user cannot reach the build");
    sleep_and_wake();
}
