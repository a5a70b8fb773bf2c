/* request.h: describes this process and its command to the server. */
#ifndef SERVER_JAVA_REQUEST_H
#define SERVER_JAVA_REQUEST_H

#include "server/arguments/java_command.h"
#include "server/java/connection.h"
#include "server/java/home.h"
#include "server/java/wishes.h"

/* Returns the caller's end of the line (base/caller_line.h). Returns -1, with nothing sent, if the
 * process has something that an isolate could not be given. */
int request_send(const ServerConnection *server, const JavaHome *home, const Wishes *wishes,
                 const JavaCommand *command, AtollError *error);

#endif
