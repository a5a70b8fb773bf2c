#include "server/java/java.h"

#include "admin/support/clock.h"
#include "admin/support/error.h"
#include "admin/support/jar.h"
#include "server/java/connection.h"
#include "server/java/request.h"
#include "server/java/signals.h"
#include "server/java/stand_in.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define RETRY_NS (50 * NS_PER_MS)

typedef struct {
    const JavaHome *home;
    CommandMain *run;
    Wishes wishes;
    JavaCommand command;
} Attempt;

/* Otherwise the socket would get the number of one that is closed. */
static void fill_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
    }
}

/* What java's launcher prints before the program starts. */
static void announce(void *context, int jdk_dir)
{
    const Attempt *attempt = context;
    const char *options = getenv(JAVA_OPTIONS_VARIABLE);
    FILE *version_stream = attempt->command.version_stream;
    if (options)
        fprintf(stderr, JAVA_OPTIONS_NOTE, options);
    pid_t child = version_stream ? fork() : -1;
    if (child == 0) {
        unsetenv(JAVA_OPTIONS_VARIABLE);
        unsetenv("JAVA_TOOL_OPTIONS");
        unsetenv("_JAVA_OPTIONS");
        char *arguments[] = {"java", version_stream == stdout ? "--version" : "-version", "--jdk",
                             ".", NULL};
        _exit(fchdir(jdk_dir) == 0 ? attempt->run(4, arguments) : EXIT_FAILURE);
    }
    if (child > 0)
        waitpid(child, NULL, 0);
}

/* OUTCOME_CLOSING also stands for a server that is not there. */
static void try_server(Attempt *attempt, CommandOutcome *outcome)
{
    AtollError error;
    ServerConnection server;
    *outcome = (CommandOutcome){.kind = OUTCOME_CLOSING};
    if (!connection_open(&server, attempt->wishes.data_dir, &error)) {
        snprintf(outcome->reason, sizeof outcome->reason, "%s", error.message);
        return;
    }
    int line = -1;
    if (signals_hold())
        line = request_send(&server, attempt->home, &attempt->wishes, &attempt->command, &error);
    else
        error_set(&error, "cannot take signals: %s", strerror(errno));
    if (line < 0) {
        outcome->kind = OUTCOME_REFUSED;
        snprintf(outcome->reason, sizeof outcome->reason, "%s", error.message);
    } else {
        stand_in(server.fd, line, attempt->wishes.needs_server, announce, attempt, outcome);
        close(line);
    }
    close(server.fd);
    if (outcome->kind != OUTCOME_ENDED)
        signals_release();
}

/* False if the program is left to `atoll run`. */
static bool serve(Attempt *attempt, int *status)
{
    CommandOutcome outcome;
    int64_t started_ns = clock_now_ns();
    fill_standard_streams();
    try_server(attempt, &outcome);
    while (outcome.kind == OUTCOME_CLOSING &&
           clock_now_ns() - started_ns < attempt->wishes.patience_ns) {
        nanosleep(&(struct timespec){.tv_nsec = RETRY_NS}, NULL);
        try_server(attempt, &outcome);
    }
    if (outcome.kind != OUTCOME_ENDED && !attempt->wishes.needs_server)
        return false;
    if (*outcome.reason)
        fprintf(stderr, "atoll java: %s\n", outcome.reason);
    *status = outcome.kind == OUTCOME_ENDED ? outcome.status : EXIT_FAILURE;
    return true;
}

/* A command that runs no program is left to `atoll run`. So is one that is mistaken, so that it
 * gets java's words, unless it could then run without what the server was to give it. */
static bool take_command(Attempt *attempt, int argc, char **argv, int *status)
{
    AtollError error;
    JavaCommand *command = &attempt->command;
    const char *options = getenv(JAVA_OPTIONS_VARIABLE);
    if (!attempt->wishes.needs_server) {
        if (!java_command_preview(command, options, argc, argv, &error) ||
            (command->mode == LAUNCH_JAR && jar_check_file(command->target)))
            return false;
    } else if (!java_command_parse(command, options, argc, argv, &error)) {
        fprintf(stderr, "Error: %s\n", error.message);
        *status = EXIT_FAILURE;
        return true;
    }
    return command->target && !command->help && !command->stop_at_version && serve(attempt, status);
}

int java_main(const JavaHome *home, CommandMain *run, int argc, char **argv)
{
    Attempt attempt = {.home = home, .run = run};
    int taken = wishes_read(&attempt.wishes, argc - 1, argv + 1);
    if (taken < 0)
        return EXIT_USAGE;
    argc -= taken;
    argv += taken;

    int status = 0;
    bool is_served = take_command(&attempt, argc - 1, argv + 1, &status);
    java_command_free(&attempt.command);
    wishes_free(&attempt.wishes);
    return is_served ? status : run(argc, argv);
}
