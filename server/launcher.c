/* The entry point of bin/java. It is `atoll java` without the VM, and so is small and starts fast.
 */
#include "server/java/java.h"

#include "server/arguments/java_command.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static JavaHome home;

static int become_atoll_run(int argc, char **argv)
{
    char path[sizeof home.path + sizeof "/" ATOLL_HOME_MARK];
    snprintf(path, sizeof path, "%s/" ATOLL_HOME_MARK, home.path);
    char *start[] = {"atoll", "run", LAUNCHER_HOME_OPTION, home.path};
    size_t count = sizeof start / sizeof *start;
    char **words = calloc(count + (size_t)argc, sizeof *words);
    if (words) {
        memcpy((void *)words, (void *)start, sizeof start);
        memcpy((void *)(words + count), (void *)(argv + 1), (size_t)(argc - 1) * sizeof *words);
        execv(path, words);
    }
    fprintf(stderr, "Error: cannot run %s: %m\n", path);
    free((void *)words);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    home_of_launcher(&home);
    return argc > 0 ? java_main(&home, become_atoll_run, argc, argv) : EXIT_USAGE;
}
