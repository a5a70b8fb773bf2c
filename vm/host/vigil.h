/* vigil.h: when an isolate is settled, hibernated and woken. Only the hibernator's thread calls
 * these.
 *
 * An isolate is idle while it has no input but routine (see runtime/rest.h), and uses no more than
 * a hundredth of a processor, apart from moments. */
#ifndef VM_HOST_VIGIL_H
#define VM_HOST_VIGIL_H

#include "host/hibernation.h"

typedef enum {
    CHORE_NONE,
    CHORE_WAKE,
    CHORE_SETTLE,
    CHORE_HIBERNATE,
    CHORE_RESTORE,
    CHORE_MEASURE,
    CHORE_STRESS,
} Chore;

/* Samples the isolate, sets when to look next, and says what is due. Never waits. */
Chore vigil_look(Isolate *isolate, int64_t now);

/* The rest are for a user of the isolate. */

/* True if memory has been given back. */
bool vigil_do(Isolate *isolate, Chore chore);

/* Hibernates the isolate now. If the host has asked for that, the next input wakes it. */
StepOutcome vigil_hibernate(Isolate *isolate, int64_t patience_ns, bool is_asked_for);

/* Whether a shortage of memory may send the isolate to sleep early. */
bool vigil_may_hasten(const Isolate *isolate, int64_t now);

#endif
