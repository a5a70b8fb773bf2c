/* wording.h: the causes of a start, in plain words. */
#ifndef ADMIN_PROFILE_WORDING_H
#define ADMIN_PROFILE_WORDING_H

#include "admin/profile/account.h"

/* Why the account of a start ends where it does. */
#define START_ENDS(X)                             \
    X(START_GOES_ON, "starting", "so far")        \
    X(START_READY, "ready", "until it was ready") \
    X(START_ENDED, "ended", "that it ran")        \
    X(START_CUT, "cut", "for which its start was profiled")

#define AS_ENUM(name, ...) name,
typedef enum { START_ENDS(AS_ENUM) } StartEnd;
#undef AS_ENUM

typedef struct {
    char text[sizeof(MethodName) + 384];
} Wording;

/* "Sleeping in Shop.connect" */
Wording wording_of_cause(const Profile *profile, const StartCause *cause);

/* A sentence on the largest cause. */
Wording wording_of_start(const Profile *profile, const StartAccount *account, StartEnd end);

#endif
