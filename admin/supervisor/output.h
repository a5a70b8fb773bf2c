/* output.h: carries runs' output from the VM to their logs, and from there to the store.
 *
 * Output that cannot move on stays in the VM, where the thread that writes it waits. Nothing is
 * dropped, except while the database cannot be written. Runs with much output take turns at the
 * store, and in its turn a run hands over only the newest log_bytes of what has come since its
 * last. So programs that write without pause cost the database a fixed share. Event loop only. */
#ifndef ADMIN_SUPERVISOR_OUTPUT_H
#define ADMIN_SUPERVISOR_OUTPUT_H

#include "admin/supervisor/state.h"

/* Hears every run's output as it arrives. No callback may add or remove a listener. */
typedef struct OutputListener OutputListener;
struct OutputListener {
    LIST_ENTRY(OutputListener) link;
    void (*hear)(OutputListener *listener, const Run *run, LogPiece piece);
    void (*hear_end)(OutputListener *listener, const Run *run);
    /* Whether the program should wait for the listener. That must end with time alone. */
    bool (*lags)(OutputListener *listener, const Run *run);
};

/* False if out of memory. Call outflow_free either way. */
bool outflow_start(Supervisor *supervisor);
void outflow_free(Supervisor *supervisor);

/* Hands the store its next share of output, and resumes the programs that need not wait any
 * longer. */
void outflow_round(Supervisor *supervisor);

/* Hands the store everything, for a server that exits while runs are alive. */
void outflow_finish(Supervisor *supervisor);

/* The time of day, but always later than any time that earlier output has, and earlier than any
 * that later output will have. */
int64_t outflow_time(Supervisor *supervisor);

/* A listener may be added before outflow_start. */
void outflow_add_listener(Supervisor *supervisor, OutputListener *listener);
void outflow_remove_listener(OutputListener *listener);

/* Moves what a live run has written into its log, unless the program has to wait. */
void output_take(Run *run);

/* For a run's end: takes all that the run has written, and queues it for the store without waiting
 * for a turn. */
void output_take_rest(Run *run);

/* Copies the rows that the store has yet to get into *batch. Returns the position that it got to,
 * which is the log's end unless memory ran out. */
int64_t output_copy_unsaved(const Run *run, Batch **batch);

/* A reader keeps the log's last log_bytes in memory. It must leave before the run is freed. */
void output_add_reader(Run *run, LogReader *reader);
void output_remove_reader(Run *run, LogReader *reader);

/* Call after a reader has moved on. */
void output_note_reading(Run *run);

#endif
