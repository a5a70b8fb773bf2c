/* Linux has no bindat call, sun_path is too short for the folder to be prefixed, and containers may
 * refuse a thread a working directory of its own. So a helper process, which shares our memory and
 * descriptors but not our working directory, changes to the folder and binds the socket. */
#include "os/bind_at.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const char *folder;
    int fd;
    const struct sockaddr_un *address;
    int error;
} Binding;

/* Runs on a stack that the sanitizers know nothing of, so it avoids what they intercept. */
__attribute__((no_sanitize("address", "thread"))) static int run_binding(void *argument)
{
    Binding *binding = argument;
    bool is_bound = syscall(SYS_chdir, binding->folder) == 0 &&
                    syscall(SYS_bind, binding->fd, binding->address, sizeof *binding->address) == 0;
    binding->error = is_bound ? 0 : errno;
    return 0;
}

int bind_at(const char *folder, int fd, const struct sockaddr_un *address)
{
    Binding binding = {folder, fd, address, EINTR};
    alignas(16) char stack[16 * 1024];
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    pid_t helper =
        clone(run_binding, stack + sizeof stack, CLONE_VM | CLONE_FILES | CLONE_VFORK, &binding);
    if (helper < 0)
        binding.error = errno;
    else
        waitpid(helper, NULL, __WCLONE);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    errno = binding.error;
    return binding.error ? -1 : 0;
}
