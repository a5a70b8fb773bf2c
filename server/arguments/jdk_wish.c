#include "server/arguments/jdk_wish.h"

#include "admin/java/protocol.h"

#include <unistd.h>

/* Atoll's JAVA_HOME may have links to a JDK that is not installed, as when the package is used with
 * another release. */
static const char *unless_hollow(const char *home)
{
    bool is_hollow =
        home && !jdk_identity(home).inode && file_identity(home, ATOLL_HOME_MARK).inode;
    return home && *home && !is_hollow ? home : NULL;
}

JdkWish jdk_wish(const JavaCommand *command, const char *launcher_home)
{
    const char *given = command->jdk;
    int release = given && access(given, F_OK) != 0 ? atoll_release_named(given) : 0;
    if (given && *given && !release)
        return (JdkWish){.search.list = given};
    const char *list = getenv("ATOLL_JDK");
    list = list && *list ? list : NULL;
    const char *first = launcher_home ? launcher_home : list ? NULL : getenv("JAVA_HOME");
    return (JdkWish){{unless_hollow(first), list, false}, release};
}
