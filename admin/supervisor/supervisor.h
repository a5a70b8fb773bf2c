/* supervisor.h: starts, watches, stops and restarts runs, and knows them by id and by name.
 *
 * It lives on the event loop and never waits: launching and removing folders happen on workers,
 * and what must be kept goes to the store's queue. One timer serves all runs, and a quiet one
 * costs it nothing. */
#ifndef ADMIN_SUPERVISOR_SUPERVISOR_H
#define ADMIN_SUPERVISOR_SUPERVISOR_H

#include "admin/supervisor/capacity.h"
#include "admin/supervisor/memory.h"
#include "admin/supervisor/timings.h"
#include "admin/support/data_dir.h"

struct Supervisor {
    /* Set by the owner before supervisor_start. */
    struct event_base *base;
    Workers *workers;
    Store *store;
    const DataDir *dir;
    const Tunables *tunables;
    void *context;
    void (*state_changed)(void *context, const Run *run);

    TAILQ_HEAD(, Run) runs;  /* Those alive or current, in the order of their ids. */
    LIST_HEAD(, Run) active; /* Those that had news lately, which each tick drains. */
    Map by_id;
    Map by_name;
    int64_t state_counts[STATE_COUNT]; /* Of the runs in memory. */
    Totals totals;
    Capacity capacity;
    MemoryWatch memory;
    Outflow outflow;
    StoredTemplate *templates;
    struct event *tick;
    bool closing;
    atomic_bool is_leaving; /* Set by the owner once it waits for the workers to finish. */
};

/* For AtollOptions.notify. */
void supervisor_notify(void *run_context);

/* Takes over from the previous server: names stay taken, and supervised programs start again.
 * Waits for the disk, so call it before the loop runs. */
bool supervisor_start(Supervisor *supervisor, AtollError *error);

/* Unloads every run for a shutdown. Names and supervision pass to the next server. */
void supervisor_close(Supervisor *supervisor, int64_t grace_ns);

/* No run may be alive. */
void supervisor_free(Supervisor *supervisor);

static inline int64_t supervisor_alive(const Supervisor *supervisor)
{
    return supervisor->state_counts[STATE_STARTING] + supervisor->state_counts[STATE_RUNNING];
}

/* Finds a run in memory by id or current name. The result is borrowed. */
Run *supervisor_find(Supervisor *supervisor, const char *id_or_name);

/* A program's current run, or NULL. The result is borrowed. */
Run *supervisor_find_program(Supervisor *supervisor, int64_t program_id);

typedef struct {
    const json_t *spec; /* Normal. If it has a name, that is free or held by replaces. */
    int64_t requested_ns;
    Run *replaces; /* Optional. It is unloaded first if it is alive, and stops being current. */
    int64_t grace_ns;
    int64_t restarts;
    bool declared;
    bool has_input;     /* Its standard input is an Input, and not the spec's. */
    bool keeps_refusal; /* If there is no room, it fails as a run would, and its policy applies. */
    bool is_tentative;  /* Nothing is stopped or started before supervisor_confirm. */
} LoadOrder;

/* Makes a run and gets it launched; watch it to learn how that went. The result is borrowed.
 * NULL if the server cannot take another, in which case nothing has changed. */
Run *supervisor_load(Supervisor *supervisor, const LoadOrder *order, AtollError *error);

/* A tentative load has changed only rows and names, so that it can wait for them to be stored. One
 * of these ends that. So does whatever else befalls the run or the one that it replaces; then
 * confirming does nothing, and revoking returns false. A revoked run has failed. */
void supervisor_confirm(Supervisor *supervisor, Run *run);
bool supervisor_revoke(Supervisor *supervisor, Run *run, const char *reason);

/* Whether run is, and will stay, a run of this normal spec. */
bool supervisor_runs_spec(const Run *run, const json_t *spec);

/* Stops the run if it is alive. Once it has ended, it is unloaded and its name is free and its
 * files go. Also takes a run that was read back from the store. */
void supervisor_unload(Supervisor *supervisor, Run *run, int64_t grace_ns);

/* Brings a live run's row up to date, without waiting for the VM's news: a client may have
 * read main's output before the news that main has begun. */
void supervisor_refresh(Supervisor *supervisor, Run *run);

/* Takes the run's latest output and class records, so that a reader sees them. */
void supervisor_collect(Supervisor *supervisor, Run *run);

/* Queues every run's latest class records. */
void supervisor_collect_all(Supervisor *supervisor);

#endif
