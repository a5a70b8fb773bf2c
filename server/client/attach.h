/* attach.h: staying with an isolate until it ends, as a shell does with a process. */
#ifndef SERVER_CLIENT_ATTACH_H
#define SERVER_CLIENT_ATTACH_H

#include "server/client/client.h"

/* Holds back SIGINT and SIGTERM until attach can act on them. Call before the isolate exists. */
void attach_prepare(void);

/* Waits for the isolate, and with_output copies its two streams to ours meanwhile. SIGINT or
 * SIGTERM unloads it, and a second one ends this process. Returns its last record, or NULL. */
json_t *attach(const Client *client, const char *id, bool with_output);

#endif
