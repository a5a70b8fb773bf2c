/* isolate.h: the server's side of one run of a program.
 *
 * An isolate is in memory while it is alive or current, or while somebody holds a reference.
 * After that it is only a row in the store. Everything here is for the event loop, except that a
 * worker may read the ids, name and spec, which never change, and use a pinned VM handle. */
#ifndef ADMIN_SUPERVISOR_ISOLATE_H
#define ADMIN_SUPERVISOR_ISOLATE_H

#include "admin/store/store.h"
#include "admin/supervisor/input.h"
#include "admin/supervisor/output.h"
#include "admin/supervisor/spec.h"
#include "admin/supervisor/totals.h"
#include "admin/support/map.h"

typedef struct Supervisor Supervisor;

/* A callback may remove its own watcher, and no other. */
typedef struct Watcher Watcher;
struct Watcher {
    LIST_ENTRY(Watcher) link;
    /* After the isolate was launched, had news or ended, or some of its files were removed. */
    void (*changed)(Watcher *watcher);
};

typedef enum {
    STAGE_WAITING,   /* For the isolate that it replaces to end. */
    STAGE_LAUNCHING, /* A worker has it. */
    STAGE_ALIVE,
    STAGE_ENDED,
} Stage;

typedef struct Isolate Isolate;

/* What a load has yet to do, or to undo. */
typedef struct {
    bool is_tentative;
    Isolate *previous; /* Holds a reference; NULL if it replaces none. */
    int64_t grace_ns;
    bool was_current;
    bool was_supervised;
} Takeover;

struct Isolate {
    IsolateRow row; /* Owns its text, except the state's name. */
    char id_text[24];
    IsolateState state;
    Stage stage;
    RestartPolicy policy;
    bool refused;   /* The system would not give it a thread, memory or a folder. */
    bool unloading; /* It was told to stop, with grace_ns. */
    int64_t grace_ns;
    int64_t requested_ns;

    atomic_int references;
    AtollIsolate *vm; /* Valid while it is alive or pinned. */
    int pins;
    LIST_HEAD(, Watcher) watchers;
    bool is_telling;  /* A watcher is being called. */
    bool has_changed; /* Since that round began. */

    Input *input; /* NULL unless it was loaded with one and has not ended. */

    /* timings.c and output.c */
    Output output;
    int64_t store_dropped;

    /* program.c and folders.c */
    Takeover takeover;
    bool ends_program; /* It was unloaded for good, and not by a replacement or a shutdown. */
    bool hands_over;   /* The program's files belong to another run. */
    int releases;      /* How many removals of its files are under way. */

    /* supervisor.c */
    Supervisor *supervisor;
    TAILQ_ENTRY(Isolate) link;
    LIST_ENTRY(Isolate) active_link;
    bool is_active;
    bool is_stored; /* Its spec is known to be on disk. */
    MapNode by_id;
    MapNode by_name;
    Isolate *successor; /* Launched when this one ends. */
    int64_t backoff_ns; /* How long the restart that made it waited. */
    struct event *restart_timer;
    Task launch;
    char *refusal; /* Why the launch failed, on its way back to the loop. */
    Task news;
    atomic_bool has_news;
};

/* Copies row into an isolate that has one reference. Any thread may call. NULL if out of memory. */
Isolate *isolate_new(const IsolateRow *row);

Isolate *isolate_retain(Isolate *isolate);
void isolate_release(Isolate *isolate);

/* Keeps the isolate and its VM handle valid, even past its end. It must be alive. */
void isolate_pin(Isolate *isolate);
void isolate_unpin(Isolate *isolate);

/* Gives back the VM handle of an isolate that has ended, unless it is pinned. */
void isolate_release_vm(Isolate *isolate);

void isolate_set_state(Isolate *isolate, IsolateState state);

/* Copies the VM's figures into a row. Any thread may call. */
void isolate_row_set_figures(IsolateRow *row, const AtollStatus *status);

/* If a watcher causes this call, they are all told again once that round is over. */
void isolate_tell_watchers(Isolate *isolate);

#endif
