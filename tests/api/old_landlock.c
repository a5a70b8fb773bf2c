/* Preloaded, makes the kernel report the version of Landlock in LANDLOCK_ABI. A ruleset for that
 * version then works as it does on a kernel that has no other. */
#include <dlfcn.h>
#include <linux/landlock.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ARGUMENTS = 6 };

long syscall(long sysno, ...)
{
    static long (*_Atomic next)(long number, ...);
    if (!next)
        next = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    long given[ARGUMENTS];
    va_list args;
    va_start(args, sysno);
    for (int i = 0; i < ARGUMENTS; i++)
        given[i] = va_arg(args, long);
    va_end(args);

    long result = next(sysno, given[0], given[1], given[2], given[3], given[4], given[5]);
    if (sysno != SYS_landlock_create_ruleset || (int)given[2] != LANDLOCK_CREATE_RULESET_VERSION)
        return result;
    const char *wanted = getenv("LANDLOCK_ABI");
    long version = wanted ? strtol(wanted, NULL, 10) : result;
    return version < result ? version : result;
}
