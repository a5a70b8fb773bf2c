#include "server/java/home.h"

#include "admin/java/protocol.h"

#include <string.h>
#include <unistd.h>

/* The folder that is so many levels above the executable. */
static bool find_ancestor(char path[PATH_MAX], int levels)
{
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - 1);
    path[length < 0 ? 0 : length] = '\0';
    for (char *slash; levels > 0 && (slash = strrchr(path, '/')); levels--)
        *slash = '\0';
    return levels == 0;
}

void home_of_launcher(JavaHome *home)
{
    home->has_launcher = true;
    if (!find_ancestor(home->path, 2))
        *home->path = '\0';
}

static bool try_place(JavaHome *home, int levels, const char *rest)
{
    if (!find_ancestor(home->path, levels) || strlen(home->path) + strlen(rest) >= PATH_MAX)
        return false;
    memcpy(strchr(home->path, '\0'), rest, strlen(rest) + 1);
    return is_same_file(file_identity(home->path, ATOLL_HOME_MARK),
                        file_identity("/proc/self", "exe"));
}

/* Where it is installed, and where it is built. */
void home_of_atoll(JavaHome *home)
{
    home->has_launcher = false;
    if (!try_place(home, 2, "/lib/atoll/jdk") && !try_place(home, 1, "/jdk"))
        *home->path = '\0';
}
