/* What the options ask for at an isolate's first OutOfMemoryError, in HotSpot's order and words. */
#include <stdio.h>
#include <string.h>

#include "jdk/core/reports.h"
#include "jdk/io/children.h"
#include "jdk/management/gc_log.h"
#include "jdk/management/heap_dump.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/threads/threads.h"

enum { EXIT_STATUS = 3, SIGNAL_STATUS = 128, COMMAND_BYTES = 4096 };

static void end_isolate(Thread *t, int status)
{
    gc_log_flush(t);
    isolate_halt(t, status);
}

/* Expands %p and %% in the command. False if the result does not fit. */
static bool fill_in_pid(const char *command, pid_t pid, char text[static COMMAND_BYTES])
{
    int length = 0;
    for (; *command && length < COMMAND_BYTES; command++) {
        bool is_escape = command[0] == '%' && (command[1] == 'p' || command[1] == '%');
        command += is_escape;
        length += is_escape && *command == 'p'
                      ? snprintf(text + length, COMMAND_BYTES - length, "%d", pid)
                      : snprintf(text + length, COMMAND_BYTES - length, "%c", *command);
    }
    return length < COMMAND_BYTES;
}

static void apply_remedy(Thread *t, Remedy remedy)
{
    char command[COMMAND_BYTES];
    int error = fill_in_pid(remedy.command, t->isolate->resources.pid.number, command) ? 0 : E2BIG;
    /* A command may hold a secret, so a hosted isolate's output must not show it. */
    if (options_have_launcher(t->isolate->options) || remedy.signal)
        report_text(t, "#   Executing /bin/sh -c \"%s\"...\n", command);
    else
        report_text(t, "#   Executing a command of -XX:OnOutOfMemoryError...\n");

    ThreadPlan request = {.body = library_request_exit, .argument = SIGNAL_STATUS + SIGTERM};
    if (!error && !remedy.signal)
        error = children_run_command(t, command);
    else if (remedy.signal == SIGKILL || (remedy.signal && threads_start(t->isolate, request)))
        end_isolate(t, SIGNAL_STATUS + remedy.signal);
    if (error)
        report_text(t, "#   It could not be run: %s\n", strerror(error));
}

static void apply_remedies(Thread *t, const char *message)
{
    HANDLE_SCOPE(t);
    const Options *options = t->isolate->options;
    report_text(t, "#\n# java.lang.OutOfMemoryError: %s\n", message);
    for (size_t i = 0; i < options->remedy_count && !exception_pending(t); i++)
        apply_remedy(t, options->remedies[i]);
    exception_catch(t);
}

void library_out_of_memory(Thread *t, const char *message)
{
    const Options *options = t->isolate->options;
    if (atomic_exchange(&t->isolate->library.has_met_out_of_memory, true))
        return;
    message = message ? message : "";
    heap_dump_on_out_of_memory(t, message);
    if (options->remedy_count)
        apply_remedies(t, message);
    if (exception_pending(t) ||
        !(options->crash_on_out_of_memory || options->exit_on_out_of_memory))
        return;
    bool crashes = options->crash_on_out_of_memory;
    report_text(t, "%s due to java.lang.OutOfMemoryError: %s\n",
                crashes ? "Aborting" : "Terminating", message);
    int crash_status = options->crashes_without_signal ? 1 : SIGNAL_STATUS + SIGABRT;
    end_isolate(t, crashes ? crash_status : EXIT_STATUS);
}
