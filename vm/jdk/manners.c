#include "jdk/manners.h"

#include "classfile/manners.h"
#include "jdk/release.h"

static const Releases releases[MANNER_COUNT] = {
    [REFUSES_TRAILING_SLASH] = FROM_21,
    [CHECKS_INITIALIZERS_BY_USE] = FROM_21,
    [LINKS_LAST_JSR] = FROM_21,
    [COUNTS_STACK_MAP_FRAMES] = IN_25,
    [SAYS_DIRECT_SUPERINTERFACE] = IN_25,
    [EXPLAINS_SEALING] = IN_25,
    [DESCRIBES_MISSING_FIELD] = FROM_21,
    [INVOKEINTERFACE_SEES_CONFLICTS] = IN_25,
    [RENEWS_BASIS] = FROM_21,
    [DUMPS_DECIMAL_IDS] = FROM_21,
};

void manners_adopt(void)
{
    for (int i = 0; i < MANNER_COUNT; i++)
        java_manners[i] = release_is(releases[i]);
}
