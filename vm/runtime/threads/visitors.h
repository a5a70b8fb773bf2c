/* visitors.h: host threads that join an isolate to inspect or collect it. */
#ifndef VM_RUNTIME_THREADS_VISITORS_H
#define VM_RUNTIME_THREADS_VISITORS_H

#include "runtime/threads/threads.h"

typedef enum { VISIT_BEGUN, VISIT_PUT_OFF, VISIT_REFUSED } Visit;

/* Lets a host thread act in a running isolate, without running Java code, until threads_leave. It
 * never waits for a pause: the visit is then put off, and listener becomes that pause's. An isolate
 * that is not running refuses. */
Visit threads_visit(Isolate *isolate, Thread *visitor, PauseListener *listener);

/* threads_visit and safepoint_begin in one, or neither if the deadline comes first. */
bool threads_visit_paused(Isolate *isolate, Thread *visitor, int64_t deadline);

/* Calls body on a visitor that has paused the isolate. The body must end the pause. False if the
 * pause did not begin by the deadline, or the isolate's memory is lost; see loss.h. */
bool threads_inspect(Isolate *isolate, int64_t deadline, ThreadBody *body, intptr_t argument);

#endif
