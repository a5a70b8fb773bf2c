/* path.h: which thread a start was waiting on at each moment.
 *
 * The path is found backwards from the end. Where a thread waited for another, it passes to the
 * thread that woke it, and where a thread began, to the one that started it. A wait for a lock is
 * itself the cause, so the path stays with it. */
#ifndef ADMIN_PROFILE_PATH_H
#define ADMIN_PROFILE_PATH_H

#include "admin/profile/profile.h"

/* A part of one sample, or a time of which the profile says nothing. */
typedef struct {
    const ProfileSample *sample; /* Or NULL. */
    /* The nearest wait for this step that has more than the JDK's code on its stack; or NULL. */
    const ProfileSample *wait;
    int64_t start_ns;
    int64_t end_ns;
} PathStep;

typedef struct {
    PathStep
        *steps; /* In order, from the first thread's beginning to the profile's end. For free. */
    uint32_t count;
    bool is_guessed; /* Somewhere, no sample says which thread the start was waiting on. */
} StartPath;

typedef struct {
    uint32_t thread; /* The id of the thread that brought the end about; 0 if that is not known. */
    bool is_ready;   /* If so, some thread has, though the first may have nothing left to do. */
} PathEnd;

/* steps is NULL when out of memory. */
StartPath path_find(const Profile *profile, PathEnd end);

#endif
