#include "jdk/management/agent.h"

#include <sys/stat.h>

#include "jdk/io/path.h"

bool management_agent_start(Thread *t)
{
    if (!t->isolate->options->starts_management)
        return true;
    call_static(t, "jdk/internal/agent/Agent", "startAgent", "()V");
    /* The agent prints its own errors, and then throws. */
    return !exception_catch(t) && !exception_pending(t);
}

/* The agent refuses a file of passwords that others could read or change. */
static bool is_for_owner_only(Thread *t, Handle name)
{
    const char *path = path_from_string(t, name);
    struct stat file = {0};
    check_io(t, SYSTEM_CALL(t, stat(path, &file)));
    return !(file.st_mode & (S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH));
}

static const Native natives[] = {
    NATIVE("isAccessUserOnly0(L)Z", is_for_owner_only),
};

const NativeClass management_agent_natives[] = {
    NATIVE_CLASS("jdk/internal/agent/FileSystemImpl", natives),
    {0},
};
