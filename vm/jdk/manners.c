/* The releases whose `java` has each of the manners in runtime/library.h. */
#include "jdk/release.h"
#include "runtime/library.h"

static const Releases manners[] = {
    [DESCRIBES_MISSING_FIELD] = FROM_21,
};

bool library_has_manner(JavaManner manner)
{
    return release_is(manners[manner]);
}
