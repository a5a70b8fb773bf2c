/* fallback.h: the version to which a run is rolled back if it fails its trial (trial.h).
 *
 * A row's `fallback` has all that is needed to run that version again, so that it outlives the
 * server and the history. It is a JSON object of the members below. Event loop only. */
#ifndef ADMIN_SUPERVISOR_FALLBACK_H
#define ADMIN_SUPERVISOR_FALLBACK_H

#include "admin/supervisor/run.h"

typedef struct {
    json_t *whole; /* Holds the rest. Release it. */
    json_t *spec;
    const char *code; /* As a row's; may be NULL. */
    bool was_ready;
    bool is_declared;
    bool is_routine; /* The run on trial is only a restart, which may yet find other code. */
} Fallback;

/* For a run that replaces `previous`: that one, if it works; or else its own fallback. For free.
 * NULL if there is nothing to go back to. */
char *fallback_after(const Run *previous, bool is_routine);

/* False if the row has none, or when out of memory. */
bool fallback_read(const RunRow *row, Fallback *fallback);

/* False for a restart that has found the same code and has no incumbent: to go back from that would
 * change nothing. */
bool fallback_is_of_use(const Run *run);

#endif
