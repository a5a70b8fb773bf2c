#include "runtime/resources/pids.h"

#include <unistd.h>

#include "base/commons.h"
#include "os/clock.h"

/* kernel.pid_max cannot be raised past PID_MAX_LIMIT, which is 2^22. */
enum { FIRST_VIRTUAL = (1 << 22) + 1, VIRTUAL_COUNT = INT32_MAX - FIRST_VIRTUAL };

void pid_open(Pid *pid, const Options *options)
{
    *pid = (Pid){.host = getpid(), .since_boot_ns = clock_read(CLOCK_BOOTTIME)};
    pid->number = options_have_caller(options) ? options->spec.caller.pid : pid->host;
    if (options->kind != ISOLATE_HOSTED || options_allow_foreign_code(options) ||
        options_have_caller(options))
        return;
    pid->number = FIRST_VIRTUAL + (pid_t)(commons_next_number() % VIRTUAL_COUNT);
    pid->place = commons_enlist(pid->number, pid->since_boot_ns);
}

void pid_close(Pid *pid)
{
    if (pid->place)
        commons_strike(pid->place);
    pid->place = 0;
}

void pid_inherit(Pid *pid, pid_t number)
{
    uint32_t place = pid_started_at(number) < 0 ? commons_enlist(number, pid->since_boot_ns) : 0;
    if (place && commons_is_alone(place)) {
        pid_close(pid);
        pid->number = number;
        pid->place = place;
    } else if (place) {
        commons_strike(place);
    }
}

bool pid_is_virtual(int64_t number)
{
    return number >= FIRST_VIRTUAL;
}

int64_t pid_started_at(int64_t number)
{
    return pid_is_virtual(number) && number <= INT32_MAX ? commons_alive_since((int32_t)number)
                                                         : -1;
}
