/* crashes.h: why a program last crashed, and whether it keeps doing so.
 *
 * A crash is any end but exit code 0 or an unload. A run that a policy starts after a crash is on
 * probation until it has lasted twice as long as the one before, within bounds. So a program that
 * dies after every half minute is in a crash loop, as is one that dies at once. Event loop only. */
#ifndef ADMIN_SUPERVISOR_CRASHES_H
#define ADMIN_SUPERVISOR_CRASHES_H

#include "admin/supervisor/run.h"

enum { CRASHES_OF_A_LOOP = 2 };

/* Sets the row's crashes and last_error. Its exit code and reason are final. */
void crashes_note_end(Run *run, RunState state);

/* For a run that a restart policy has made, before it is registered. program.c clears its
 * crashes once it has lasted for probation_ns. */
void crashes_inherit(Run *run, const Run *previous);

/* Any thread may call. */
static inline bool crashes_are_a_loop(const RunRow *row)
{
    return row->supervised && row->crashes >= CRASHES_OF_A_LOOP;
}

#endif
