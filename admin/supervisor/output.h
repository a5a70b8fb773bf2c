/* output.h: carries runs' output from the VM to their logs, and from there to the store.
 *
 * Output that cannot move on stays in the VM, where its writer waits. Nothing is dropped, except
 * while the database cannot be written. The store gets only the newest log_bytes of what has come
 * since its last turn, and large amounts take turns, so programs that write without pause cost the
 * database a fixed share. Event loop only. */
#ifndef ADMIN_SUPERVISOR_OUTPUT_H
#define ADMIN_SUPERVISOR_OUTPUT_H

#include "admin/supervisor/state.h"

/* False if out of memory. Free it either way. */
bool outflow_start(Supervisor *supervisor);
void outflow_free(Supervisor *supervisor);

/* Hands the store its next share, and lets writers go on that need wait no longer. */
void outflow_round(Supervisor *supervisor);

/* Hands the store everything, for a server that exits while runs are alive. */
void outflow_finish(Supervisor *supervisor);

/* Moves what a live run has written into its log, unless the program has to wait. */
void output_take(Run *run);

/* Takes all that it has written, and queues that for the store out of turn: for its end. */
void output_take_rest(Run *run);

/* A reader keeps the log's last log_bytes in memory. It must leave before the run is freed. */
void output_add_reader(Run *run, LogReader *reader);
void output_remove_reader(Run *run, LogReader *reader);

/* Call after a reader has moved on. */
void output_note_reading(Run *run);

#endif
