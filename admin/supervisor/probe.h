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
    int64_t patience_ns;           /* How long the listener may be silent. */
    /* Called once, from the loop, unless the probe is freed first. A status of 2xx or 3xx passes.
     * It must not free the probe, which goes on to read the rest of the answer, so that the program
     * does not see a broken connection. */
    void (*done)(void *context, bool has_passed);
    void *context;
} ProbeOrder;

/* NULL if the system refuses. */
Probe *probe_start(struct event_base *base, const ProbeOrder *order);

/* probe may be NULL. */
void probe_free(Probe *probe);

#endif
