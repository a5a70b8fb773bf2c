/* port_line.h: what an isolate and the server say to each other about TCP ports.
 *
 * The server keeps a copy of each listening socket on a fixed port, so that the kernel's queue
 * outlives the isolate. Isolates have descriptor tables of their own, and some have processes of
 * their own, so sockets travel over a Unix socket. Its name is abstract, and an isolate connects
 * anew for each question: one that never listens holds nothing. */
#ifndef BASE_PORT_LINE_H
#define BASE_PORT_LINE_H

#include <stdint.h>

/* How an isolate reaches the server, and proves which it is. */
typedef struct {
    uint64_t number; /* Makes the socket's name. */
    int64_t run;
    uint64_t ticket; /* Random, and known only to the two. */
} PortLine;

typedef enum {
    PORTS_OPEN,  /* Listen on the real ports, in place of the private ones. */
    PORTS_DRAIN, /* Stop accepting, and finish with the connections that are open. */
} PortOrder;

#endif
