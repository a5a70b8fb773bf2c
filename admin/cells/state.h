/* state.h: what the parts of admin/cells share. One lock guards all of it, except where noted, and
 * is never held while waiting for a cell or the disk. */
#ifndef ADMIN_CELLS_STATE_H
#define ADMIN_CELLS_STATE_H

#include "admin/cells/link.h"
#include "admin/cells/spawn.h"
#include "cell/forms.h"

typedef struct CellHandle CellHandle;
typedef struct Cells Cells;

/* An isolate in a cell, as far as the cell has told of it. */
typedef struct Remote {
    CellHandle *cell; /* Holds a reference. These four never change. */
    uint32_t number;
    void *context;
    struct OutputRing *ring;

    AtollStatus status;
    bool has_ended;
    char *epitaph;      /* Why it has failed with its cell, at length; or NULL. */
    int64_t end_due_ns; /* When it must have ended, since it was told to stop; or 0. */

    AtollListener *listeners; /* As the next drain is to visit them. */
    uint32_t listener_count;
    uint32_t listener_capacity;
    bool have_listeners_changed;

    /* The bodies of messages, which wait to be drained. */
    OutBytes records;
    OutBytes stacks;
    uint64_t stacks_position;
    OutBytes open_records;
    OutBytes template_records;
    OutBytes last_output;
    OutBytes last_profiles;
} Remote;

/* An errand whose reply a thread waits for. */
typedef struct Reckoning {
    LIST_ENTRY(Reckoning) link;
    uint32_t number;
    bool is_answered;
    OutBytes reply;
} Reckoning;

/* What the poller finds. */
typedef struct {
    CellHandle *cell;
    bool is_exit;
} CellSource;

/* See spares.h. */
typedef struct {
    uint64_t variables; /* Digests of those that it was started with, and of its last program. */
    uint64_t program;
    bool is_claimed;       /* It has run that program twice in a row. */
    int64_t idle_since_ns; /* 0 while it is lent. */
    uint64_t idle_bytes;
} Spare;

struct CellHandle {
    Cells *cells; /* These eight never change. */
    char *name;
    const AtollJdk *jdk;
    bool is_annex;
    bool is_sole;
    bool is_spare; /* It is sole, but outlasts an isolate that frees the process. */
    uint32_t seat;
    CellSource sources[2];

    CellProcess process;
    CellLink link;
    LIST_ENTRY(CellHandle) listing;
    int references;  /* One until it is buried, and one for each remote. */
    bool is_buried;  /* Its process has been reaped, and its descriptors closed. */
    bool is_leaving; /* It takes no more isolates, and its process is expected to end. */
    bool has_spoken; /* Its VM has started. */

    Remote **remotes; /* By number. NULL where there is none, or it has ended. */
    uint32_t remote_count;
    uint32_t remote_capacity;
    uint32_t living;
    int64_t vacated_ns; /* When the last of those ended. */
    /* A sole cell's isolate holds what its process holds, so its end counts only with that. */
    bool has_final_status;
    AtollStatus final_status;

    LIST_HEAD(, Reckoning) reckonings;
    CellFigures figures;
    Spare spare;

    /* health.c */
    uint32_t asked; /* The numbers of the last ping, and of the last that it has answered. */
    uint32_t answered;
    int64_t silent_since_ns;
    int64_t foreign_bytes; /* What its native code holds, roughly; and held before this shortage. */
    int64_t foreign_bytes_before;
    bool is_paused;
    int quiet_ticks;
    int silent_ticks;
    int stopped_ticks;
    int leaving_ticks;
    char verdict[96]; /* Why the server has ended it; or empty. */
};

enum { KNOWN_TEMPLATES = 32 };

enum { PRIMED_RELEASES = 64 };

struct Cells {
    const DataDir *dir; /* These five never change. */
    void (*notify)(void *context);
    int commons_fd;
    int poller;
    int stop_fd;
    pthread_t watcher;
    SpawnMemory spawning;
    _Atomic uint32_t watcher_steps;     /* Odd while it has work. */
    pthread_mutex_t naming_lock;        /* Held while a named cell is found or started. */
    pthread_mutex_t priming_lock;       /* Held while a cache file is written. */
    time_t primed_for[PRIMED_RELEASES]; /* When each image had last changed. */

    pthread_mutex_t lock;
    pthread_cond_t heard; /* Of a pong, a reply or an end. */
    LIST_HEAD(, CellHandle) all;
    _Atomic uint32_t count;
    _Atomic uint32_t spares_started;
    uint32_t last_number;
    uint32_t watcher_steps_at_tick;
    CellLimits limits;
    CellFigures past;                          /* The counts of cells that have ended. */
    uint64_t known_templates[KNOWN_TEMPLATES]; /* The latest whose classes have been listed. */
    uint32_t templates_noted;
};

#endif
