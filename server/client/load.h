/* load.h: `atoll load`: starts a program in the server, from a command line written for java. */
#ifndef SERVER_CLIENT_LOAD_H
#define SERVER_CLIENT_LOAD_H

#include "server/arguments/command.h"
#include "server/client/invocation.h"

CommandMain command_load;

/* Its options, most of which `atoll java` takes too. */
extern const ClientOption load_options[];

#endif
