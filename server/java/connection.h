/* connection.h: finds the server that would run a command. Prints nothing. */
#ifndef SERVER_JAVA_CONNECTION_H
#define SERVER_JAVA_CONNECTION_H

#include "admin/http/auth.h"

typedef struct {
    int fd;
    Token token;
} ServerConnection;

/* data_dir may be NULL. Fails unless the server is this user's, so nothing is sent to another. */
bool connection_open(ServerConnection *server, const char *data_dir, AtollError *error);

#endif
