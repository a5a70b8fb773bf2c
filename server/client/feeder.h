/* feeder.h: sends this process's standard input to an isolate, from a thread of its own. */
#ifndef SERVER_CLIENT_FEEDER_H
#define SERVER_CLIENT_FEEDER_H

#include "server/client/client.h"

typedef struct Feeder Feeder;

/* Sends until our input ends or the isolate takes no more. The arguments must outlive the feeder.
 * NULL after printing an error. */
Feeder *feeder_start(const Client *client, const char *id);

/* Frees the feeder; call once the isolate's input has ended. False, after printing an error, if
 * reading our input failed. */
bool feeder_stop(Feeder *feeder);

#endif
