/* feeder.h: sends this process's standard input to an isolate, from a thread of its own. */
#ifndef SERVER_CLIENT_FEEDER_H
#define SERVER_CLIENT_FEEDER_H

#include "server/client/client.h"

typedef struct Feeder Feeder;

/* Goes on until either side's input ends. The arguments outlive it. NULL after a message. */
Feeder *feeder_start(const Client *client, const char *id);

/* Frees it; call once the isolate's input has ended. False if it failed, which it has said. */
bool feeder_stop(Feeder *feeder);

#endif
