/* commands.h: the sockets on which the server takes the commands of `atoll java`. Event loop only.
 */
#ifndef ADMIN_JAVA_COMMANDS_H
#define ADMIN_JAVA_COMMANDS_H

#include "admin/java/session.h"

enum { COMMAND_SOCKETS = 2 };

/* All zero until it is opened. */
typedef struct {
    CommandSessions sessions;
    struct evconnlistener *listeners[COMMAND_SOCKETS];
    struct event *resume; /* A timer that is set while no connections are accepted. */
} JavaCommands;

/* If a socket cannot be made, the log says so, and clients run their programs themselves. Waits for
 * the disk. */
void commands_open(JavaCommands *commands, Supervisor *supervisor, const Tokens *tokens,
                   const char *url);

/* As sessions_close. */
void commands_close(JavaCommands *commands);

#endif
