#include "tests/api/support/celled.h"

#include "base/kernel_file.h"

#include <sys/resource.h>

const char *native_steps(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *steps = text_from(format, args);
    va_end(args);
    return text("'allow': {'jni': true, 'exec': true}, 'properties': {'library': '%s'}, "
                "'args': [%s]",
                CELLED, steps);
}

const char *printed_by(const char *fields)
{
    const json_t *isolate = run("Celled", fields);
    cr_assert(is_like(isolate, parse("{'state': 'exited', 'exit_code': 0}")), "%s\n%s",
              show(isolate), logs_of(isolate));
    unload(isolate);
    return logs_of(isolate);
}

pid_t pid_of(const json_t *isolate)
{
    return (pid_t)number_at(isolate, "pid");
}

bool is_there(pid_t pid)
{
    KernelFile status;
    kernel_file_read(&status, text("/proc/%d", pid), "status");
    return *status.text && (!strstr(status.text, "\nState:\tZ") ||
                            kernel_file_number(&status, "\nPPid:") == server.pid);
}

json_t *await_end(const json_t *isolate)
{
    json_t *ended = view(isolate, "/wait?timeout=150");
    cr_assert(json_is_string(at(ended, "ended_at")), "still alive: %s", show(ended));
    return ended;
}

void forbid_cores(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}
