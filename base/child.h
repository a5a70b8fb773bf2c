/* child.h: starts a process as java.lang.ProcessBuilder does. */
#ifndef BASE_CHILD_H
#define BASE_CHILD_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

enum { CHILD_STREAMS = 3 };

typedef struct {
    char *file;
    char **argv; /* argv[-1] is spare, for the shell. */
    char **envp;
    int directory;
    int streams[CHILD_STREAMS]; /* It gets no other descriptors. */
    pid_t group;                /* Unless 0, the process group that it joins. */
    bool ignores_nothing;       /* Otherwise it inherits the signals that are ignored. */
} ChildPlan;

/* As with execvp, a file in no executable format is run as a shell script. Returns 0 or an errno
 * value. Waits for the disk. */
int child_start(const ChildPlan *plan, pid_t *pid);

/* The exit status or, as in a shell, 128 plus the signal that has killed the process. */
static inline int child_status(const siginfo_t *end)
{
    return end->si_code == CLD_EXITED ? end->si_status : 128 + end->si_status;
}

/* Call before the first child. While SIGCHLD is ignored, the kernel discards exit statuses. */
void child_keep_statuses(void);

#endif
