/* console.c: java.io.Console. Only an isolate with a launcher can have a terminal. */
#include <termios.h>
#include <unistd.h>

#include "jdk/io/system.h"

/* Has a bit for each of the descriptors 0 to 2 that is a terminal. */
static int32_t console_terminals(Thread *t)
{
    int32_t bits = 0;
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        bits |= isatty(stdio_stand_in(t, fd)) << fd;
    return bits;
}

static bool console_is_terminal(Thread *t)
{
    int32_t needed = 1 << STDIN_FILENO | 1 << STDOUT_FILENO;
    return (console_terminals(t) & needed) == needed;
}

/* Returns the previous setting. */
static bool console_echo(Thread *t, bool on)
{
    struct termios settings;
    if (check_io(t, tcgetattr(STDIN_FILENO, &settings)) < 0)
        return false;
    bool was_on = settings.c_lflag & ECHO;
    settings.c_lflag = on ? settings.c_lflag | ECHO : settings.c_lflag & ~ECHO;
    check_io(t, tcsetattr(STDIN_FILENO, TCSANOW, &settings));
    return was_on;
}

static const Native natives[] = {
    NATIVE("ttyStatus()I", console_terminals),
    NATIVE("istty()Z", console_is_terminal), /* The name in earlier updates. */
    NATIVE("echo(Z)Z", console_echo),
    NATIVE_NOTHING("encoding()L"),
};

const NativeClass console_natives[] = {
    NATIVE_CLASS("java/io/Console", natives),
    NATIVE_CLASS("jdk/internal/io/JdkConsoleImpl", natives),
    {0},
};
