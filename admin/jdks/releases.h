/* releases.h: sets of Java's releases, whether or not Atoll supports them. */
#ifndef ADMIN_JDKS_RELEASES_H
#define ADMIN_JDKS_RELEASES_H

#include <stdint.h>

/* A bit for each. The last stands for all later ones too. */
typedef uint64_t ReleaseSet;

#define EVERY_RELEASE UINT64_MAX
enum { LAST_RELEASE = 63 };

static inline ReleaseSet releases_from(int first)
{
    return EVERY_RELEASE << (first < 0 ? 0 : first > LAST_RELEASE ? LAST_RELEASE : first);
}

static inline ReleaseSet release_alone(int release)
{
    return releases_from(release) & ~(releases_from(release) << 1);
}

/* Of a set that is not empty. */
static inline int releases_oldest(ReleaseSet set)
{
    return __builtin_ctzll(set);
}

#endif
