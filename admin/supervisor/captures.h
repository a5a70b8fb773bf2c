/* captures.h: a run's dealings with snapshots: the one that it is offered, and those that are taken
 * of it.
 *
 * The results are the row's restored, restored_from, snapshot_id and snapshot_note. For a run whose
 * spec wants no snapshot, nothing here does anything. Event loop only. */
#ifndef ADMIN_SUPERVISOR_CAPTURES_H
#define ADMIN_SUPERVISOR_CAPTURES_H

#include "admin/supervisor/state.h"

/* Reads the catalog, and so waits. False if out of memory. Free it in either case. */
bool captures_open(Supervisor *supervisor);
void captures_free(Supervisor *supervisor);

/* For a new run. False if out of memory. */
bool captures_prepare(Run *run, const json_t *spec);

/* Whether a run that is about to be launched had better wait for a snapshot that is being taken. If
 * so, `then` is called with run->launch once that is over, or has taken too long. */
bool captures_delay_launch(Run *run, void (*then)(WorkerTask *task));

/* Chooses the snapshot that a run is to be launched with. The second takes what has come of opening
 * it: 0 or an errno value. */
void captures_offer(Run *run);
void captures_note_opening(Run *run, int error);

/* For a live run that has met its ready rule. Sets is_awaited until it has been captured and saved.
 * That it no longer is, is news (supervisor_notify). */
void captures_begin(Run *run);

/* For one that listens but has not done so in time, since its clients wait for a capture. */
void captures_forgo(Run *run);

/* Acts on a live run's status, which may say that it has ended. The run must stay alive while it
 * is_saving, and the end of that is news too. */
void captures_update(Run *run, const AtollSnapshotStatus *status);

/* For a run that has ended, after crashes_note_end. Drops a snapshot that seems to be to blame. */
void captures_note_end(Run *run);

#endif
