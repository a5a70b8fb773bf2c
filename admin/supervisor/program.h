/* program.h: a program's life: it is loaded, its runs replace one another, and it is unloaded.
 *
 * The runs of a program share a program_id, the folder of their name and the artifacts that they
 * keep. Event loop only. */
#ifndef ADMIN_SUPERVISOR_PROGRAM_H
#define ADMIN_SUPERVISOR_PROGRAM_H

#include "admin/supervisor/state.h"

typedef struct {
    const json_t *spec; /* Normal. If it has a name, that is free or held by replaces. */
    int64_t requested_ns;
    Run *replaces; /* Optional. It is unloaded first if it is alive, and stops being current. */
    int64_t grace_ns;
    int64_t restarts;
    bool declared;
    bool has_input;     /* Its standard input is an Input, and not the spec's. */
    bool keeps_refusal; /* If there is no room, it fails as a run would, and its policy applies. */
    bool is_tentative;  /* Nothing is stopped or started before stages_confirm. */
} LoadOrder;

/* Registers a run, as registry_add does, and lets its policy restart it. */
void program_register(Supervisor *supervisor, Run *run);

/* Makes a run and gets it launched; watch it to learn how that went. The result is borrowed.
 * NULL if the server cannot take another, in which case nothing has changed. */
Run *program_load(Supervisor *supervisor, const LoadOrder *order, AtollError *error);

/* Takes back a tentative load, whose run has then failed. False if the load has been confirmed: by
 * stages_confirm, or by whatever else has happened to the run or to the one that it replaces. */
bool program_revoke(Supervisor *supervisor, Run *run, const char *reason);

/* Whether run is, and will stay, a run of this normal spec. */
bool program_runs_spec(const Run *run, const json_t *spec);

/* Stops the run if it is alive. Once it has ended, it is unloaded and its name is free and its
 * files go. Also takes a run that was read back from the store. */
void program_unload(Supervisor *supervisor, Run *run, int64_t grace_ns);

/* Replaces a current run that has ended by a new one of the same spec. If the server cannot take
 * that now, tries again after a pause. */
void program_restart(Run *run);

#endif
