#include "admin/cells/primer.h"

#include "admin/support/error.h"
#include "base/child.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 30 };

void primer_run(const DataDir *dir, const char *jdk_dir)
{
    Path cache_dir = data_dir_path(dir, CACHE_FOLDER);
    char *words[] = {NULL, "atoll", PRIMER_COMMAND, (char *)jdk_dir, cache_dir.text, NULL};
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    ChildPlan plan = {.file = "/proc/self/exe",
                      .argv = words + 1,
                      .envp = environ,
                      .directory = open("/", O_PATH | O_CLOEXEC),
                      .streams = {nothing, nothing, nothing},
                      .ignores_nothing = true};
    pid_t pid;
    int status = 0;
    if (child_start(&plan, &pid) != 0 || waitpid(pid, &status, 0) != pid || status != 0)
        log_line("cannot prepare the cache file for the JDK at %s", jdk_dir);
    close(plan.directory);
    close(nothing);
}

int primer_main(const char *jdk_dir, const char *cache_dir)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(PATIENCE_SECONDS);
    AtollError unused;
    return atoll_init(&(AtollOptions){.jdk_dir = jdk_dir, .cache_dir = cache_dir}, &unused)
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}
