/* formats.h: a profile as the API gives it. Each is false when out of memory. */
#ifndef ADMIN_PROFILE_FORMATS_H
#define ADMIN_PROFILE_FORMATS_H

#include "admin/profile/profile.h"

#include <event2/buffer.h>

typedef enum { PROFILE_BY_WALL, PROFILE_BY_CPU } ProfileMode;

static inline int64_t profile_time(const ProfileSample *sample, ProfileMode mode)
{
    return mode == PROFILE_BY_CPU ? sample->cpu_ns : sample->end_ns - sample->start_ns;
}

/* Makes one sample of all those with the same thread, activity and stack. Each then starts at 0. */
void profile_total(Profile *profile);

/* For a profile that has been totalled: moves the time of the least stacks to their callers, until
 * all can be written in 16 MiB, with or without their methods' names. */
bool profile_prune(Profile *profile, ProfileMode mode, bool with_names);

/* These two take a profile that has been totalled. */
bool profile_write_collapsed(const Profile *profile, ProfileMode mode, struct evbuffer *out);

/* began_ns is the time of day at the profile's start_ns, since 1970. */
bool profile_write_pprof(const Profile *profile, ProfileMode mode, int64_t began_ns,
                         struct evbuffer *out);

bool profile_write_json(const Profile *profile, struct evbuffer *out);

/* What the collapsed and pprof forms put on top of a sample's stack, such as "[sleeping]"; or NULL.
 */
const char *profile_leaf(const ProfileSample *sample);

#endif
