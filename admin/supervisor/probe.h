/* probe.h: one HTTP GET to an isolate's listener, to learn whether it answers well.
 *
 * Nothing blocks, no name is looked up and no redirect is followed. Event loop only. */
#ifndef ADMIN_SUPERVISOR_PROBE_H
#define ADMIN_SUPERVISOR_PROBE_H

#include "vm/atoll.h"

#include <event2/event.h>

typedef struct Probe Probe;

typedef struct {
    const AtollListener *listener; /* One that is on all addresses is reached by loopback. */
    const char *path;              /* Visible ASCII. */
    int64_t patience_ns;           /* How long the listener may be silent; 5 s at least. */
    uint16_t source_port;          /* From probe_reserve_port; or 0 for any. */
    /* Called once, from the loop, unless the probe is freed first. The status is 0 if there is
     * none. It must not free the probe, which goes on to read the rest of the answer, so that the
     * program does not see a broken connection. */
    void (*done)(void *context, int status);
    void *context;
} ProbeOrder;

static inline bool probe_has_passed(int status)
{
    return status >= 200 && status < 400;
}

/* NULL if the system refuses. */
Probe *probe_start(struct event_base *base, const ProbeOrder *order);

/* Returns a socket that keeps a port for probes to come from, so that an isolate can tell them; or
 * -1, and a port of 0. */
int probe_reserve_port(uint16_t *port);

/* probe may be NULL. */
void probe_free(Probe *probe);

#endif
