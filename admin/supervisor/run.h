/* run.h: one run of a program, which is what the API calls an isolate.
 *
 * While it is alive, a Run has a guest. The Run is in memory while it is alive or
 * current, or while somebody holds a reference. After that it is only a row in the store.
 * Everything here is for the event loop, except that a worker may read the ids, name and spec,
 * which never change, and use a pinned guest. */
#ifndef ADMIN_SUPERVISOR_RUN_H
#define ADMIN_SUPERVISOR_RUN_H

#include "admin/cells/guest.h"
#include "admin/snapshots/folder.h"
#include "admin/store/store.h"
#include "admin/supervisor/caller.h"
#include "admin/supervisor/input.h"
#include "admin/supervisor/last_words.h"
#include "admin/supervisor/log.h"
#include "admin/supervisor/spec.h"
#include "admin/supervisor/totals.h"
#include "admin/support/map.h"

/* A run's owner (state.h). This module never looks into it. */
typedef struct Supervisor Supervisor;

/* A callback may remove its own watcher, and no other. */
typedef struct Watcher Watcher;
struct Watcher {
    LIST_ENTRY(Watcher) link;
    /* Called after the run was launched, had news from the VM or ended, or after some of its files
     * were removed. */
    void (*changed)(Watcher *watcher);
};

typedef enum {
    STAGE_WAITING,   /* For its turn (starts.h), or for the run that it replaces to end. */
    STAGE_LAUNCHING, /* A worker is launching it, or making room for it. */
    STAGE_ALIVE,
    STAGE_ENDED,
} Stage;

/* What a run does about a server that was full when the run was made. */
typedef enum {
    ROOM_FOUND,
    ROOM_WANTED, /* It waits while memory is freed, and then starts in any case. */
    ROOM_NEEDED, /* It waits too, and fails if the server is still full. */
} RoomNeed;

typedef struct Readiness Readiness;
typedef struct Checkups Checkups;
typedef struct Lineage Lineage;
typedef struct Trial Trial;
typedef struct Run Run;

/* The last that a run has said of a PortOrder. */
typedef struct {
    uint32_t topic;
    int error;
    int port; /* The one that has failed. */
} PortReport;

/* A run's output, and its place in the queue for the store (output.h). */
typedef struct {
    Log log;
    /* The log_weight of the output not yet handed to the store, as last reported to the store. */
    int64_t unsaved_weight;
    bool is_held_back; /* The VM may hold more output, and will not notify about it again. */
    bool is_listed;
    TAILQ_ENTRY(Run) link;
} RunOutput;

/* See start_profile.h. */
typedef struct {
    WorkerTask task;
    atomic_bool is_claimed; /* Some thread has begun to move it. */
    atomic_bool is_stored;
} StartProfileMove;

/* What the loop and the worker that saves a snapshot pass to each other. */
typedef struct {
    WorkerTask task;
    SnapshotLabel label;
    bool is_kept; /* Otherwise the VM is only to forget it. */
    int64_t budget;
    int error; /* These two come back. */
    bool is_over_budget;
} SnapshotSave;

/* See captures.h. A worker that launches the run may read the first two. */
typedef struct {
    char *key;        /* NULL unless its spec wants snapshots. */
    SnapshotId offer; /* Empty if it has been given none, or has refused it. */
    int64_t offer_run_id;
    bool was_ready;  /* It has resumed a snapshot of a program that was ready. */
    bool is_awaited; /* It has met its ready rule, but its snapshot is still to come. */
    bool is_forgone;
    bool is_saving;
    bool is_busy; /* It is awaited or saving, and so is in that list. */
    bool was_delayed;
    uint32_t attempts;
    uint32_t next_to_save;
    char *why_not_restored;
    char *why_not_saved;
    SnapshotSave save;
    LIST_ENTRY(Run) link;
    TAILQ_ENTRY(Run) delay_link;
} RunCapture;

/* What a load has yet to do to the run that it replaces, or must undo if it is revoked. */
typedef struct {
    bool is_tentative;
    bool starts_first;
    Run *previous; /* Holds a reference; NULL if it replaces none. */
    int64_t grace_ns;
    bool was_current;
    bool was_supervised;
} Takeover;

/* What the loop and the workers that launch a run pass to each other. */
typedef struct {
    void (*done)(WorkerTask *task);
    bool keeps_code;
    char *pinned_code;      /* The code to run in place of what is on disk (code.h); or NULL. */
    json_t *code_in_use;    /* That of the program's other versions, as a list of texts. */
    json_t *incumbent_spec; /* Or NULL. */
    char *code;             /* The rest come back. */
    char *refusal;          /* Why the launch failed. */
    bool is_misfit;
    int64_t class_path_rows;
    int snapshot_error; /* Why the snapshot that it was offered could not be opened; or 0. */
} LaunchPapers;

struct Run {
    RunRow row; /* Owns its text, except the state's name. */
    char id_text[24];
    RunState state;
    Stage stage;
    RestartPolicy policy;
    bool refused;   /* The system would not give it a thread, memory or a folder. */
    bool is_misfit; /* It was refused because no JDK suits it. */
    bool unloading; /* It was told to stop, with grace_ns. */
    int64_t grace_ns;
    int64_t requested_ns;
    int64_t
        queued_ns; /* How long it waited for the run that it replaces. Set before it launches. */

    atomic_int references;
    Guest *guest; /* Valid while it is alive or pinned. */
    int pins;
    LIST_HEAD(, Watcher) watchers;
    bool is_telling;  /* run_tell_watchers is calling the watchers. */
    bool has_changed; /* The run changed again during that round of calls. */

    Input *input;   /* NULL unless the run was loaded with input=true and has not ended. */
    Caller *caller; /* NULL unless `atoll java` has started it, and it has not ended. */

    /* readiness.c */
    Readiness *readiness; /* NULL once it has ended. */
    Checkups *checkups;   /* NULL unless its health is being checked. */
    bool is_ready;
    bool is_withheld; /* It has met its rule, but counts as ready only once it is captured. */
    bool is_unhealthy;
    int probe_status;   /* Of the last answer for its rule's path; 0 if there was none. */
    bool has_timed_out; /* Its rule's timeout_seconds have passed. */
    bool expects_ready; /* Its spec has a rule for that, or a run that it restarts was ready. */
    json_t *ports;      /* As in the API; NULL for none. Never changed, so a worker may share it. */

    /* ports.c */
    Lineage *lineage; /* NULL unless this server has made it, and it is registered. */
    LIST_ENTRY(Run) lineage_link;
    PortLine port_line; /* Set before it launches. */
    json_t *port_map;   /* The spec's `ports`; NULL for none. */
    PortReport port_report;

    /* trial.c and starts.c */
    Trial *trial;
    Run *incumbent; /* Serves during the trial. Holds a reference. */
    int64_t incumbent_grace_ns;
    bool is_backstage;   /* It gets private ports in place of the incumbent's. */
    int64_t patience_ns; /* How long a client waits for it to be ready. */
    int64_t priority;
    struct StartSlot *start_slot;

    /* retirement.c */
    struct event *drain_timer; /* Set while it finishes its requests. */
    char *condemnation;        /* Why it was stopped as a failure; or NULL. */
    Run *mourner;              /* An unloaded run, whose release waits for this one's end. */

    /* crashes.c */
    LastWords *last_words; /* NULL until it writes to standard error, and once it has ended. */
    int64_t probation_ns;
    int64_t lasted_ns; /* 0 unless it has ended in this server. */

    /* timings.c and output.c */
    RunOutput output;
    int64_t store_dropped;
    uint64_t classes_at_tick; /* These two belong to stages_collect_active. */
    int ticks_spared;

    StartProfileMove start_profile;
    RunCapture capture;

    /* program.c, stages.c and disposal.c */
    Takeover takeover;
    RoomNeed room;
    bool ends_program; /* It was unloaded for good, and not by a replacement or a shutdown. */
    bool hands_over;   /* The program's files belong to another run. */
    int releases;      /* How many removals of its files are under way. */

    /* registry.c, stages.c and restart.c */
    Supervisor *supervisor;
    TAILQ_ENTRY(Run) link;
    LIST_ENTRY(Run) active_link;
    bool is_active;
    char *redacted_spec; /* What the store gets of a command's. */
    bool is_stored;      /* Its spec is known to be on disk. */
    MapNode by_id;
    MapNode by_name;
    Run *successor;              /* Launched when this one ends. */
    int64_t backoff_ns;          /* The pause before the restart that made this run. */
    struct event *restart_timer; /* NULL unless it was supervised when it was registered. */
    WorkerTask launch;
    LaunchPapers papers;
    WorkerTask news;
    atomic_bool has_news;
};

/* Copies row into a run that has one reference. Any thread may call. NULL if out of memory. */
Run *run_new(const RunRow *row);

Run *run_retain(Run *run);
void run_release(Run *run);

/* Keeps the run and its guest valid, even past its end. It must be alive. */
void run_pin(Run *run);
void run_unpin(Run *run);

/* Gives back the guest of a run that has ended, unless it is pinned. */
void run_release_guest(Run *run);

/* Whether the next server is to start its program by itself. */
static inline bool run_is_kept_up(const Run *run)
{
    return run->row.supervised || run->row.declared;
}

/* Whether it has been told to stop, as a failure or not. */
static inline bool run_is_leaving(const Run *run)
{
    return run->unloading || run->condemnation;
}

/* Whether it is alive, and nothing has told it to stop. */
static inline bool run_is_undisturbed(const Run *run)
{
    return run->stage == STAGE_ALIVE && !run_is_leaving(run);
}

/* Whether it has got as far as it is expected to: to being ready, or else to its main. */
static inline bool run_has_come_up(const Run *run)
{
    return run->row.startup_ns != ATOLL_NEVER &&
           (!run->expects_ready || run->row.ready_ns != ATOLL_NEVER);
}

/* Its name, or else its id. */
const char *run_label(const Run *run);

void run_set_state(Run *run, RunState state);

/* Copies the VM's figures into a row. Any thread may call. */
void run_row_set_figures(RunRow *row, const AtollStatus *status);

/* Zeroes the figures of what only a run that is alive holds. */
void run_row_clear_holdings(RunRow *row);

/* Calls every watcher. If a watcher causes this call, all are called again after the current
 * round. */
void run_tell_watchers(Run *run);

#endif
