/* profiles.h: sampled stacks, of a run's start or of its next seconds. */
#ifndef ADMIN_ROUTES_PROFILES_H
#define ADMIN_ROUTES_PROFILES_H

#include "admin/routes/call.h"

CallStep route_profile;

#endif
