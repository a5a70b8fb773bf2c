/* What keeps a cell out of the data directory, on kernels that offer more or less. */
#include "base/landlock.h"
#include "tests/api/support/celled.h"
#include "tests/api/support/keeper.h"

#include <errno.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* As a container's default filter does. */
static void forbid(int system_call)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (unsigned)system_call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    cr_assert(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    cr_assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}) == 0);
}

static bool has_namespaces(void)
{
    int status = -1;
    pid_t child = fork();
    if (child == 0) {
        execlp("unshare", "unshare", "--map-current-user", "--mount", "true", NULL);
        _exit(EXIT_FAILURE);
    }
    waitpid(child, &status, 0);
    return status == 0;
}

static void expect_fence(void)
{
    setenv("ATOLL_TOKEN", "not for cells", true);
    server_start();
    const char *data = scratch_path("data");
    load_ready("Celled", "'name': 'neighbour', 'args': ['out:up', 'sleep']");
    write_file("data/work/neighbour/diary", "text");
    upload_version("own.jar", "1");
    upload_version("other.jar", "2");
    const char *const shut[] = {
        text("read:%s/admin.token", data),
        text("read:%s/atoll.db", data),
        text("read:%s/work/neighbour/diary", data),
        text("read:%s/artifacts/other.jar", data),
        text("create:%s/artifacts/own.jar", data),
        text("create:%s/cache/planted", data),
        text("truncate:%s/work/neighbour/diary", data),
        text("empty:%s/work/neighbour/diary", data),
        text("unmount:%s", data),
        "read:../../admin.token",
        text("read:/proc/%d/root%s/admin.token", server.pid, data),
        text("read:/proc/%d/mem", server.pid),
    };
    const char *classpath = "'classpath': ['" PROGRAMS "', 'artifact:own.jar']";
    for (size_t i = 0; i < sizeof shut / sizeof *shut; i++) {
        const char *said = printed_by(text("%s, %s", classpath, native_steps("'%s'", shut[i])));
        cr_assert_str_eq(said, "refused\n", "%s", shut[i]);
    }
    expect_text(read_file("data/work/neighbour/diary", NULL), "text");
    expect_text(printed_by(text("%s, %s", classpath,
                                native_steps("'create:mine', 'read:%s/artifacts/own.jar', 'temp', "
                                             "'read:/etc/passwd', 'getenv:ATOLL_TOKEN'",
                                             data))),
                "opened\nopened\nopened\nopened\nunset\n");
}

SERVER_TEST(fence, of_mounts)
{
    if (!has_namespaces())
        cr_skip_test("this system gives no namespaces");
    expect_fence();
    expect_text(
        printed_by(text("%s, 'cwd': '%s'", native_steps("'create:beside'"), scratch_path("."))),
        "opened\n");
    expect_text(printed_by(text("'cell': 'a', 'allow': {'exec': true}, 'args': ['run:cat %s "
                                "2>/dev/null || echo refused']",
                                scratch_path("data/admin.token"))),
                "refused\n");
}

/* In a user namespace, even a test that runs as root can start the server as another user. */
SERVER_TEST(fence, of_mounts_without_privileges)
{
    if (!has_namespaces())
        cr_skip_test("this system gives no namespaces");
    server.wrapper = (const char *[]){"unshare", "--map-user=1000", "--map-group=1000", NULL};
    expect_fence();
    cr_assert_not(strstr(server_log(), "no mounts"), "%s", server_log());
}

SERVER_TEST(fence, of_landlock)
{
    if (!landlock_is_available())
        cr_skip_test("this kernel has no Landlock");
    forbid(SYS_unshare);
    expect_fence();
    const char *within = text("%s, 'cwd': '%s'", native_steps("'count'"), scratch_path("."));
    expect_problem(call("POST", "/v1/isolates", spec("Celled", within)), 503,
                   "holds the data directory");
}

static void pretend_landlock(const char *version)
{
    if (!landlock_is_available())
        cr_skip_test("this kernel has no Landlock");
    setenv("LANDLOCK_ABI", version, true);
    setenv("LD_PRELOAD", OLD_LANDLOCK, true);
}

SERVER_TEST(fence, of_mounts_before_linux_5_19)
{
    if (!has_namespaces())
        cr_skip_test("this system gives no namespaces");
    pretend_landlock("1");
    expect_fence();
}

SERVER_TEST(fence, of_landlock_before_linux_6_2)
{
    pretend_landlock("2");
    forbid(SYS_unshare);
    expect_fence();
}

SERVER_TEST(fence, of_landlock_below_a_folder_that_cannot_be_listed)
{
    if (!landlock_is_available())
        cr_skip_test("this kernel has no Landlock");
    cr_assert(mkdir("home", 0700) == 0 && mkdir("home/me", 0700) == 0);
    write_file("home/me/notes", "");
    cr_assert(symlink("home/me/data", "data") == 0 && mkdir("home/me/data", 0700) == 0);
    cr_assert(chmod("home", 0100) == 0);
    /* These fail unless the test runs as root, which could list it all the same. */
    prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0);
    prctl(PR_CAPBSET_DROP, CAP_DAC_READ_SEARCH, 0, 0, 0);
    forbid(SYS_unshare);
    server_start();
    const char *said =
        printed_by(native_steps("'read:%s', 'read:%s'", scratch_path("home/me/notes"),
                                scratch_path("home/me/data/admin.token")));
    cr_assert(chmod("home", 0700) == 0);
    expect_text(said, "opened\nrefused\n");
}

SERVER_TEST(fence, none_is_told_to_the_operator)
{
    forbid(SYS_unshare);
    forbid(SYS_landlock_create_ruleset);
    server_start();
    expect_text(printed_by(native_steps("'count'")), "1\n");
    expect_part(server_log(), "native code can read the data directory");
}
