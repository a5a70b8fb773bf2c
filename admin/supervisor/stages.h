/* stages.h: takes one run through its stages: waiting, launching, alive, ended.
 *
 * While it is alive, its output, class records and figures come from the VM. When it ends, the run
 * that waits to replace it is launched. Event loop only. */
#ifndef ADMIN_SUPERVISOR_STAGES_H
#define ADMIN_SUPERVISOR_STAGES_H

#include "admin/supervisor/state.h"

void stages_launch(Run *run);

/* Ends a run whose isolate has ended or never started. reason may be empty. */
void stages_finish(Run *run, RunState state, const char *reason);

/* For a program's last run, once it has ended: kills the earlier versions that are still serving or
 * draining. Each counts in run->releases until it has ended. */
void stages_end_relatives(Run *run);

/* Stops the run that this one replaces, or keeps it as its incumbent (trial.h); or releases it, if
 * it has ended. Returns whether this run has to wait for another to end. */
bool stages_take_over(Supervisor *supervisor, Run *run);

/* A tentative load has changed only rows and names, so that it can be undone if they cannot be
 * stored. This confirms the load: the run takes over and is launched. Does nothing if run is NULL
 * or is not tentative. */
void stages_confirm(Supervisor *supervisor, Run *run);

/* Brings a live run's row up to date without waiting for the VM's notification: a client may have
 * read main's output before the loop hears that main has begun. */
void stages_refresh(Supervisor *supervisor, Run *run);

/* Takes the run's latest output and class records, so that a reader sees them. */
void stages_collect(Supervisor *supervisor, Run *run);

/* Queues every run's latest class records. */
void stages_collect_all(Supervisor *supervisor);

/* The same for the runs that had news from the VM lately. */
void stages_collect_active(Supervisor *supervisor);

#endif
