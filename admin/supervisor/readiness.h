/* readiness.h: finds the moment at which a run is ready, by the rule in its spec's `ready`, and
 * keeps the list of its ports.
 *
 * The results are the row's ready_ns and ready_thread, and the run's is_ready and ports. A run that
 * is to be captured (captures.h) is_withheld from its ready_ns until its snapshot is saved. Event
 * loop only. */
#ifndef ADMIN_SUPERVISOR_READINESS_H
#define ADMIN_SUPERVISOR_READINESS_H

#include "admin/supervisor/state.h"

/* Gives a new run the rule of a normal spec. False if out of memory. */
bool readiness_open(Run *run, struct event_base *base, const json_t *spec);

/* Whether the rule of a run that has not ended names a port or a text. */
bool readiness_has_rule(const Run *run);

/* Call once the run is alive. Its timeout counts from now. */
void readiness_begin(Run *run);

/* Looks through the next piece of a live run's output. Does not call the VM. */
void readiness_scan_output(Run *run, AtollStream stream, const char *data, size_t size);

/* Acts on a live run's listeners, and on the output that has been scanned. */
void readiness_update(Run *run);

/* The same for one who asks about it now, to whom a listener counts however new it is; and for a
 * run whose isolate has ended. */
void readiness_refresh(Run *run);
void readiness_finish(Run *run);

/* Why a live run is not ready, once its timeout has passed or it has met its rule; otherwise empty.
 * It names no path or text, which may be a secret. */
typedef struct {
    char text[64];
} ReadyNote;
ReadyNote readiness_note(const Run *run);

/* Stops a run whose timeout has passed, as a failure. */
void readiness_condemn(Run *run);

/* For a run that ends, or is dropped. May be called again. */
void readiness_close(Run *run);

#endif
