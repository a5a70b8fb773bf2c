/* program.h: a program's life: it is loaded, its runs replace one another, and it is unloaded.
 *
 * The runs of a program share a program_id, the folder of their name and the artifacts that they
 * keep. Event loop only. */
#ifndef ADMIN_SUPERVISOR_PROGRAM_H
#define ADMIN_SUPERVISOR_PROGRAM_H

#include "admin/supervisor/fallback.h"
#include "admin/supervisor/state.h"

typedef struct {
    /* A normal spec (spec.h). Its name, if any, is free or held by `replaces`. */
    const json_t *spec;
    int64_t requested_ns;
    Run *replaces; /* Optional. It is unloaded first if it is alive, and stops being current. */
    int64_t grace_ns;
    int64_t restarts;
    Caller *caller; /* Optional. The run takes it, if one is made. */
    bool declared;
    bool is_by_policy; /* `replaces` has ended, and the server starts it again by itself. */
    bool has_input;    /* The run's standard input is an Input (input.h), not the spec's stdin. */
    /* If the server has no room, the run is still created and fails, so that its restart policy
     * applies. If it lacks memory, the run first waits while some is freed. */
    bool keeps_refusal;
    bool is_tentative;        /* Nothing is stopped or started before starts_request. */
    int64_t patience_ns;      /* How long a client waits for it to be ready. */
    const Fallback *restores; /* Unless NULL, the run is that version, with the code that it had. */
} LoadOrder;

/* Registers a run, as registry_add does, and lets its policy restart it. */
void program_register(Supervisor *supervisor, Run *run);

/* Whether the server is too full for the order. Unless the order keeps its refusal, the caller then
 * waits for memory_make_room before program_load, which would refuse at once. */
bool program_lacks_memory(Supervisor *supervisor, const LoadOrder *order);

/* Makes a run and gets it launched; watch it to learn how that went. The result is borrowed. NULL
 * if the server cannot take another run, in which case nothing has changed. */
Run *program_load(Supervisor *supervisor, const LoadOrder *order, AtollError *error);

/* Takes back a tentative load, and fails its run. False if the load has already been confirmed: by
 * stages_confirm, or by any other change to the run or to the run that it replaces. */
bool program_revoke(Supervisor *supervisor, Run *run, const char *reason);

/* Makes the incumbent of a run that has failed its trial the program's current run again. */
void program_reinstate(Run *incumbent, Run *failed);

/* Whether run is, and will stay, a run of this normal spec. */
bool program_runs_spec(const Run *run, const json_t *spec);

/* Stops the run if it is alive. Once it has ended, its state is unloaded, its name is free and its
 * files are removed. Also accepts a run that was read back from the store. */
void program_unload(Supervisor *supervisor, Run *run, int64_t grace_ns);

/* Replaces a current run that has ended by a new one of the same spec. If the server cannot take
 * the new run yet, tries again after a pause. */
void program_restart(Run *run);

#endif
