/* listener.h: the socket on which the server listens. */
#ifndef ADMIN_HTTP_LISTENER_H
#define ADMIN_HTTP_LISTENER_H

#include "vm/atoll.h"

typedef struct {
    int fd;
    char url[256]; /* http://HOST:PORT with the real port, or unix:PATH with an absolute one. */
} Listener;

/* Binds HOST:PORT, [IPV6]:PORT or unix:PATH, and listens. May wait for a name to resolve. */
bool listener_open(Listener *listener, const char *address, AtollError *error);

/* Closes the socket and removes its file, if it has one. */
void listener_close(Listener *listener);

#endif
