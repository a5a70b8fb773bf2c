#include <criterion/criterion.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "atoll.h"

/* Makes this thread's kernel look like one that was built without Landlock. */
static void hide_landlock(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_landlock_create_ruleset, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    cr_assert(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    cr_assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

Test(confinement, is_refused_by_a_kernel_without_landlock)
{
    AtollSpec spec = {.main_class = "Main", .cwd = "/"};
    AtollError error;
    hide_landlock();
    cr_assert(atoll_spec_check(&spec, &error));

    spec.files.is_confined = true;
    cr_assert(!atoll_spec_check(&spec, &error));
    cr_assert(strstr(error.message, "allow.read") && strstr(error.message, "Landlock"));
}
