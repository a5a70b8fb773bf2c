#include "atoll.h"
#include "classes/method_area.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* In a child without handlers, so that a sanitizer does not take the fault for its own. */
static bool write_faults(const void *address)
{
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, false);
        signal(SIGSEGV, SIG_DFL);
        volatile char *byte = (volatile char *)address;
        *byte = *byte;
        _exit(0);
    }
    int status = 0;
    cr_assert(waitpid(child, &status, 0) == child);
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV;
}

Test(method_area, a_write_to_a_bootstrap_class_faults)
{
    AtollError error;
    cr_assert(atoll_init(&(AtollOptions){0}, &error), "%s", error.message);
    const Class *string = method_area_base_class("java/lang/String");
    const Method *length = class_declared_method(string, "length", "()I");
    cr_assert_str_eq(method_name(length), "length");

    cr_assert(write_faults(string));
    cr_assert(write_faults(string->name));
    cr_assert(write_faults(string->file));
    cr_assert(write_faults(length));
    cr_assert(write_faults(method_info(length).code));
    cr_assert(!write_faults(&error));
}
