/* profile.h: atoll profile. */
#ifndef SERVER_CLIENT_PROFILE_H
#define SERVER_CLIENT_PROFILE_H

#include "server/arguments/command.h"

CommandMain command_profile;

#endif
