/* fallback.h: the version to which a run is rolled back if it fails its trial (trial.h).
 *
 * A row's `fallback` has all that is needed to run that version again, so that it outlives the
 * server and the history. It is a JSON object of the members below. Event loop only. */
#ifndef ADMIN_SUPERVISOR_FALLBACK_H
#define ADMIN_SUPERVISOR_FALLBACK_H

#include "admin/supervisor/run.h"

/* What runs of one spec and code have shown. A run inherits it, so that a version that has worked
 * can be gone back to while it is only starting again. */
typedef enum { PROOF_NONE, PROOF_RAN, PROOF_READY } Proof;

typedef struct {
    json_t *whole; /* Holds the rest. Release it. */
    json_t *spec;
    const char *code; /* As a row's; may be NULL. */
    Proof proof;
    bool is_declared;
    bool is_routine; /* The run on trial is only a restart, which may yet find other code. */
} Fallback;

/* By this run or earlier ones. PROOF_NONE also if it no longer works, or has ended for good. */
Proof fallback_proof(const Run *run);

/* For a run that replaces `previous`: that one, if it works; or else its own fallback. For free.
 * NULL if there is nothing to go back to. */
char *fallback_after(const Run *previous, bool is_routine);

/* False if the row has none, or when out of memory. */
bool fallback_read(const RunRow *row, Fallback *fallback);

/* False for a restart that has found the same code and has no incumbent: to go back from that would
 * change nothing. */
bool fallback_is_of_use(const Run *run);

/* Forgets the fallback of a run whose trial is over. If that is the same version, the run keeps its
 * proof. */
void fallback_drop(Run *run);

#endif
