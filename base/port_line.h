/* port_line.h: what a host gives an isolate so that the two can talk of ports (port_talk.h). */
#ifndef BASE_PORT_LINE_H
#define BASE_PORT_LINE_H

#include <stdbool.h>
#include <stdint.h>

/* How an isolate reaches the server, and proves which it is. */
typedef struct {
    uint64_t number; /* Makes the socket's name. */
    int64_t run;
    uint64_t ticket;     /* Random, and known only to the two. */
    uint16_t probe_port; /* Health checks come from this one. */
    bool has_claims;     /* Some port is mapped or held for it, so ASK_CONNECT may refuse. */
} PortLine;

typedef enum {
    PORTS_OPEN,  /* Listen on the real ports, in place of the private ones. */
    PORTS_DRAIN, /* Do the opposite, and finish with the connections that are open. */
} PortOrder;

#endif
